#pragma once

#include "model/chain/sparse_chain.hpp"

namespace sojourn::model {

/// Throws an error that names the deciding key if the chain's table has another plausible reading,
/// given its start and the states that its author has named.
void refuse_doubts(const SparseChain& chain, std::span<const std::uint32_t> named);

}  // namespace sojourn::model
