#pragma once

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <future>
#include <memory>
#include <thread>

namespace sojourn::python {

/// Yields until `is_ready` holds, for at most a moment: going to sleep and being woken would take
/// longer than a small job.
template <typename Ready>
bool await_briefly(Ready is_ready) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
  while (!is_ready()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::yield();
  }
  return true;
}

/// A thread that waits a moment for another task before it ends. Starting one takes longer than a
/// small job, and a loop in Python may have millions of those.
template <typename Outcome>
class Worker {
 public:
  using Task = std::packaged_task<Outcome()>;

  /// Gives the task to the calling thread's last worker if that is waiting, or else to a new one.
  static void start(Task task) {
    thread_local std::shared_ptr<Worker> last;
    // A forked process has the object, but not its thread.
    const bool is_waiting =
        last && last->process_ == getpid() && last->change(State::waiting, State::claimed);
    if (!is_waiting) last = std::make_shared<Worker>();
    last->task_ = std::move(task);
    last->state_ = State::busy;
    if (!is_waiting) std::thread([worker = last] { worker->serve(); }).detach();
  }

 private:
  enum class State : std::uint8_t { busy, waiting, claimed, ended };

  bool change(State from, State to) { return state_.compare_exchange_strong(from, to); }

  void serve() {
    for (;;) {
      task_();
      task_ = {};
      state_ = State::waiting;
      while (!await_briefly([&] { return state_ == State::busy; })) {
        if (change(State::waiting, State::ended)) return;
      }
    }
  }

  pid_t process_ = getpid();
  std::atomic<State> state_ = State::busy;
  Task task_;
};

}  // namespace sojourn::python
