#include "simulate/lattice/product_guide.hpp"

#include <cmath>

#include "simulate/lattice/product_kernel.hpp"

namespace sojourn::simulate {

std::unique_ptr<const ProductGuide> ProductGuide::of(const model::Lattice& rules,
                                                     const Execution& execution) {
  const auto is_rare = [](const model::WeightedMove& move) {
    return move.chance < ExtFloat(least_chance);
  };
  if (rules.steps() == 0 || rules.trap_density() != Rational() ||
      std::ranges::any_of(rules.moves(), is_rare))
    return nullptr;
  auto guide = std::make_unique<const ProductGuide>(rules, execution);
  double bits = -std::log2(least_chance);
  for (const Guide::LinearFactor& factor : guide->factors_) bits += factor.tables.bits;
  return guide->factors_.empty() || bits >= ProductProposal::most_bits ? nullptr : std::move(guide);
}

ProductGuide::ProductGuide(const model::Lattice& rules, const Execution& execution)
    : geometry_(rules, execution) {
  std::optional<std::vector<Guide::LinearFactor>> linear = geometry_.linear_factors();
  if (!linear || !geometry_.knows_all_edges()) return;
  factors_ = std::move(*linear);
  static_assert(PathGuide::start == 0);
  if (rules.self_avoiding())
    factors_.insert(factors_.begin(), {path_guide_.emplace(rules).factor(), {}, 0});
  if (factors_.size() % 2 == 0) return;
  const GuideFactor flat{
      .rows = {0},
      .ratios = std::vector(factors_.front().tables.ratios.size(), flat_ratios.data()),
      .log2_value = [](std::uint32_t, std::size_t) { return 0.0; }};
  factors_.push_back({flat, {}, 0});
}

}  // namespace sojourn::simulate
