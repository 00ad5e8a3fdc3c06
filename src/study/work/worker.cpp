#include "study/work/worker.hpp"

#include <atomic>
#include <mutex>

#include "core/limits.hpp"
#include "core/waiting.hpp"
#include "sojourn/core/error.hpp"
#include "study/details.hpp"

namespace sojourn::study {
namespace {

using simulate::Drawer;
using simulate::Order;

/// Ends a task whose rest is for other shards.
struct Elsewhere : std::exception {};

class Worker {
 public:
  Worker(Desk& desk, const Experiment& experiment, const Agenda& agenda, const Execution& execution)
      : desk_(desk),
        experiment_(experiment),
        agenda_(agenda),
        execution_(execution),
        team_(execution) {}

  void run() {
    desk_.enlist(agenda_.digest(), team_.size());
    const Team lanes(
        {std::min<unsigned>(limits::threads, team_.size() * (desk_.is_far() ? 2 : 1))});
    lanes.for_each(lanes.size(), [&](std::uint64_t, std::uint64_t, unsigned) {
      guarded([&] { run_small_tasks(); });
    });
    for (Backoff backoff;;) {
      Meter(execution_, 0).advance(0);
      const Offer offer = desk_.ask(false);
      if (offer.done) return;
      if (offer.task)
        perform(*offer.task, team_, part_of(execution_, offer.task->from, offer.task->to));
      if (offer.help) help(*offer.help);
      if (offer.task || offer.help) {
        backoff = {};
      } else {
        backoff.pause();
      }
    }
  }

  void guarded(const std::function<void()>& action) {
    try {
      action();
    } catch (const Cancelled&) {
      desk_.halt(nullptr);
    } catch (...) {
      desk_.halt(std::current_exception());
    }
  }

 private:
  /// A job that is kept while its orders come in, since building its drawer may take long.
  struct Bench {
    std::size_t point;
    Job job;
    std::optional<simulate::Series> series{};
    Drawer drawer{};
  };

  Job job_at(std::size_t point) {
    const std::lock_guard lock(building_);
    return job_for(experiment_, agenda_.purpose, point);
  }

  void run_small_tasks() {
    const Execution alone{1, execution_.kernel, execution_.memory_limit, nullptr, execution_.stop};
    const Team one(alone);
    while (const std::optional<Task> task = desk_.ask(true).task) {
      perform(*task, one, alone);
      small_progress_.advance(task->to - task->from);
    }
  }

  void perform(const Task& task, const Team& team, const Execution& execution) {
    const Job job = job_at(task.point);
    std::optional<Result> result;
    if (task.kind == Task::Kind::detail) {
      result = find_details(job.walk, experiment_.exact_operations, execution);
    } else if (task.kind == Task::Kind::sample) {
      result = sample(task, job, team, execution);
    } else if (agenda_.purpose == Purpose::run) {
      result =
          solve(job, agenda_.items[task.point].operations, experiment_.exact_operations, execution);
    } else {
      result = find_truth(task.point, job, execution);
    }
    desk_.hand_in(task, std::move(result));
  }

  [[nodiscard]] ValidatedPoint find_truth(std::size_t point, const Job& job,
                                          const Execution& execution) const {
    try {
      return prepare_point(job, execution);
    } catch (const LimitError& error) {
      throw LimitError("validation needs the exact answer at " +
                       (agenda_.items.size() > 1 ? agenda_.sweep.describe(point) : "this walk") +
                       ", but " + error.what());
    }
  }

  std::optional<Result> sample(const Task& task, const Job& job, const Team& team,
                               const Execution& execution) {
    const auto supply = [&](const Order& order, const Drawer& drawer, Meter& meter) {
      return fill(task, order, drawer, team, meter);
    };
    try {
      if (agenda_.purpose == Purpose::run)
        return simulate::run_method(job.walk, job.options, {execution, supply, task.threads}, true);
      Meter meter(execution, static_cast<double>(agenda_.replications));
      supply(order_of_runs(agenda_.replications), run_drawer(job, experiment_.runner, execution),
             meter);
    } catch (const Elsewhere&) {
    }
    return std::nullopt;
  }

  simulate::Supply fill(const Task& task, const Order& order, const Drawer& drawer,
                        const Team& team, Meter& meter) {
    const std::optional<Ticket> ticket = desk_.place(task, order);
    if (!ticket) throw Elsewhere();
    draw(*ticket, order, drawer, team, meter);
    for (Backoff backoff;; backoff.pause()) {
      if (std::optional<simulate::Supply> supply = desk_.collect(*ticket)) {
        if (!supply->complete) throw Elsewhere();
        return std::move(*supply);
      }
      meter.advance(0);
    }
  }

  void help(const OpenOrder& open) {
    if (!bench_ || bench_->point != open.point)
      bench_.emplace(Bench{open.point, job_at(open.point)});
    if (bench_->series != open.order.series) {
      const Job& job = bench_->job;
      bench_->series = open.order.series;
      bench_->drawer =
          agenda_.purpose == Purpose::run
              ? simulate::drawer_for(job.walk, job.options, open.order.series, execution_)
              : run_drawer(job, experiment_.runner, execution_);
    }
    Meter quiet(execution_, 0);
    draw(open.ticket, open.order, bench_->drawer, team_, quiet);
  }

  /// The meter hears of all that the order gains, wherever it was drawn.
  void draw(Ticket ticket, const Order& order, const Drawer& drawer, const Team& team,
            Meter& meter) {
    Meter quiet(execution_, 0);
    std::atomic<std::uint64_t> missing = order.values();
    simulate::draw_all(team, order, drawer, quiet, [&](auto drawn, simulate::Appetite appetite) {
      Trade trade = desk_.trade(ticket, std::move(drawn), appetite);
      meter.advance(static_cast<double>(missing.exchange(trade.values_missing)) -
                    static_cast<double>(trade.values_missing));
      return std::move(trade.spans);
    });
  }

  Desk& desk_;
  const Experiment& experiment_;
  const Agenda& agenda_;
  const Execution& execution_;
  Team team_;
  Meter small_progress_{execution_, 1};
  std::mutex building_;
  std::optional<Bench> bench_;
};

}  // namespace

void work(Desk& desk, const Experiment& experiment, const Agenda& agenda,
          const Execution& execution) {
  std::stop_source stop;
  const std::stop_callback on_request(execution.stop, [&] { stop.request_stop(); });
  const std::stop_callback on_halt(desk.halted(), [&] { stop.request_stop(); });
  Execution stoppable = execution;
  stoppable.stop = stop.get_token();
  Worker worker(desk, experiment, agenda, stoppable);
  worker.guarded([&] { worker.run(); });
}

}  // namespace sojourn::study
