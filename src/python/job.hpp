// Work on a thread of its own, so that Python's stays free for signals and for showing progress.
#pragma once

#include <atomic>
#include <future>
#include <mutex>
#include <sstream>

#include <utility>

#include "sojourn/commands/commands.hpp"
#include "sojourn/output/array.hpp"
#include "worker.hpp"

namespace sojourn::python {

/// A result with its JSON, which may take long to make.
struct Answer {
  explicit Answer(Result found) : result(std::move(found)) {
    std::ostringstream out;
    result.write_json(out);
    json = std::move(out).str();
  }

  Result result;
  std::string json;
};

using Outcome = std::variant<std::monostate, Config, Answer, std::vector<Result::Figure>,
                             std::string, std::shared_ptr<CellTable>, BoardArray, WalkerSample>;

/// It must not touch a Python object.
struct Work {
  std::function<Outcome(const command::Output&, const Execution&)> run;
};

class Job {
 public:
  Job(Work work, command::Output output, Execution execution) {
    output.notify = [this](const std::string& note) {
      const std::lock_guard lock(mutex_);
      notes_.push_back(note);
    };
    output.rescue = [this](const Result& result) { rescued_ = result; };
    execution.progress = [this](double share) { share_ = share; };
    execution.stop = stop_.get_token();
    Worker<Outcome>::Task task(
        [work = std::move(work), output = std::move(output), execution = std::move(execution)] {
          return work.run(output, execution);
        });
    outcome_ = task.get_future();
    Worker<Outcome>::start(std::move(task));
  }
  ~Job() {
    stop();
    outcome_.wait();
  }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  /// Whether it has ended.
  [[nodiscard]] bool wait(double seconds) const {
    const auto ends_within = [&](double limit) {
      return outcome_.wait_for(std::chrono::duration<double>(limit)) == std::future_status::ready;
    };
    return await_briefly([&] { return ends_within(0); }) || ends_within(seconds);
  }
  void stop() { stop_.request_stop(); }
  [[nodiscard]] double share_done() const { return share_; }

  /// Those that were not taken yet.
  std::vector<std::string> take_notes() {
    const std::lock_guard lock(mutex_);
    return std::exchange(notes_, {});
  }

  // These two are for after its end.
  /// Throws what the work threw.
  Outcome take_outcome() { return std::exchange(const_cast<Outcome&>(outcome_.get()), {}); }
  [[nodiscard]] const std::optional<Result>& rescued() const { return rescued_; }

 private:
  std::mutex mutex_;
  std::vector<std::string> notes_;
  std::atomic<double> share_ = 0;
  std::stop_source stop_;
  std::optional<Result> rescued_;
  /// Shared, since the thread that ends Python may wait for it while another takes the outcome.
  std::shared_future<Outcome> outcome_;
};

}  // namespace sojourn::python
