#include "core/thread_pool.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <deque>
#include <mutex>
#include <system_error>
#include <thread>

#include "core/resources.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn {
namespace {

/// A thread that does an arena's tasks until this is destroyed. TBB would start its own, but it
/// aborts the process where it cannot.
class Helper {
 public:
  explicit Helper(tbb::task_arena& arena) : thread_([this, &arena] { serve(arena); }) {}
  ~Helper() {
    pending_ = {};
    thread_.join();
  }
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;

 private:
  void serve(tbb::task_arena& arena) {
    try {
      arena.execute([&] { group_.wait(); });
    } catch (const std::bad_alloc&) {
      // The other threads do its share.
    }
  }

  tbb::task_group group_;
  /// It never runs, so the group is never done.
  tbb::task_handle pending_ = group_.defer([] {});
  std::thread thread_;
};

}  // namespace

struct ThreadPool::Arena {
  explicit Arena(unsigned size) : arena(static_cast<int>(size), size) {}

  tbb::task_arena arena;
  std::mutex starting;
  std::deque<Helper> helpers;
};

ThreadPool::ThreadPool(const Execution& execution) : size_(thread_count(execution)) {
  if (size_ > 1) arena_ = std::make_unique<Arena>(size_);
}

ThreadPool::~ThreadPool() = default;

void ThreadPool::for_each(std::uint64_t count, const Body& body) const {
  if (!arena_ || count <= 1) {
    body(0, count, 0);
    return;
  }
  try {
    const std::lock_guard lock(arena_->starting);
    arena_->arena.initialize();
    while (arena_->helpers.size() + 1 < size_) arena_->helpers.emplace_back(arena_->arena);
  } catch (const std::system_error& error) {
    throw LimitError(
        fmt::format("only {} of {} threads could be started ({}); use fewer (--threads)",
                    arena_->helpers.size() + 1, size_, error.code().message()));
  }
  using Range = tbb::blocked_range<std::uint64_t>;
  arena_->arena.execute([&] {
    tbb::parallel_for(Range(0, count), [&](const Range& range) {
      body(range.begin(), range.end(),
           static_cast<unsigned>(tbb::this_task_arena::current_thread_index()));
    });
  });
}

}  // namespace sojourn
