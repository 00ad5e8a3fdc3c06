#pragma once

#include <string>

namespace sojourn {

/// Asks for the chance of leaving one way, in place of the chance of surviving.
struct ExitQuestion {
  /// The name of an exit, or "any" for all of them.
  std::string name{};
  /// At any step, in place of within the horizon.
  bool ever = false;

  friend bool operator==(const ExitQuestion&, const ExitQuestion&) = default;
};

}  // namespace sojourn
