#pragma once

#include <optional>

#include "sojourn/model/walk.hpp"

namespace sojourn {

/// The program `sojourn`, to be called from main(). With a walk, every command works on it in place
/// of a config's model, with all its flags, shards and MPI ranks. It prints, handles signals and
/// returns the exit status.
int run_program(int argc, char** argv, const std::optional<Walk>& walk = {});

}  // namespace sojourn
