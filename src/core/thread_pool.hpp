#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "sojourn/core/execution.hpp"

namespace sojourn {

/// The TBB threads of one computation.
class ThreadPool {
 public:
  /// Receives a range [begin, end) and the number of the thread, which is below size().
  using Body = std::function<void(std::uint64_t begin, std::uint64_t end, unsigned thread)>;

  explicit ThreadPool(const Execution& execution);
  ~ThreadPool();

  [[nodiscard]] unsigned size() const { return size_; }

  /// Covers [0, count) with calls of `body`. How the range is cut varies from run to run, so
  /// results must not depend on it. An exception from `body` is thrown again here, and LimitError
  /// if a thread cannot be started.
  void for_each(std::uint64_t count, const Body& body) const;

 private:
  struct Arena;
  unsigned size_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace sojourn
