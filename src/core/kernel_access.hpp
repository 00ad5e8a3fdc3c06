#pragma once

#include <cstdint>

#include "sojourn/core/execution.hpp"

namespace sojourn {

struct KernelAccess {
  /// Highway's bit for the kernel's instruction set; 0 for the scalar kernel.
  static std::int64_t target(Kernel kernel) { return kernel.target_; }
};

inline bool is_scalar(Kernel kernel) { return KernelAccess::target(kernel) == 0; }

}  // namespace sojourn

// In kernels, vectors that start without a value are kept in plain arrays: on Arm, the constructor
// of std::array is not compiled for the kernel's target.

/// The version of a function under HWY_EXPORT that belongs to a kernel, or else the next lower one
/// that was compiled. For the scalar kernel it is the version for any processor.
/// Highway's own dispatch follows one process-wide choice; this leaves the choice to each call.
#define SOJOURN_DISPATCH(function, kernel)                                                       \
  ([&] {                                                                                         \
    hwy::ChosenTarget chosen;                                                                    \
    chosen.Update(-::sojourn::KernelAccess::target(kernel));                                     \
    const auto& versions = HWY_DISPATCH_TABLE(function);                                         \
    return versions[std::size(versions) == 1 ? std::size_t{0} : std::size_t{chosen.GetIndex()}]; \
  }())
