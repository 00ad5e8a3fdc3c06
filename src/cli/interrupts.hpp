#pragma once

#include <atomic>
#include <csignal>
#include <memory>
#include <stop_token>

namespace sojourn::cli {

/// Turns SIGINT, SIGTERM and SIGHUP into a stop request. If the work has not wound down a second
/// later, or another signal comes, the process ends at once. Make it before any thread.
class Interrupts {
 public:
  Interrupts();

  [[nodiscard]] std::stop_token token() const { return state_->source.get_token(); }
  /// From now on there is work to store and a report to write, so it waits up to a minute.
  void be_patient() const { state_->patient = true; }
  /// 128 plus the signal's number.
  [[nodiscard]] int exit_status() const { return 128 + state_->signal; }

 private:
  struct State {
    std::stop_source source;
    /// A rank can be stopped by a signal to another.
    std::atomic<int> signal = SIGTERM;
    std::atomic<bool> patient = false;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace sojourn::cli
