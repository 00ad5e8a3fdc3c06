#include "study/work/coordinator.hpp"

#include <algorithm>

#include "sojourn/core/error.hpp"

namespace sojourn::study {
namespace {

using Role = simulate::Order::Role;

/// The first piece of the `index`th of `count` slices of an order, from 0.
std::uint64_t slice_start(const simulate::Order& order, std::uint64_t index, std::uint64_t count) {
  const std::uint64_t values = order.values();
  return index == count
             ? order.cuts.back()
             : order.series.piece_of(values / count * index + values % count * index / count);
}

}  // namespace

Coordinator::Coordinator(const Agenda& agenda, Ledger& ledger) : agenda_(agenda), ledger_(ledger) {
  // Adaptive points may be few and long, so they are dealt out in turn. The others go by their
  // keys, which keeps them on the same shard when the sweep grows.
  Key turn = 0;
  for (const Item& item : agenda.items) lots_.push_back(item.adaptive ? turn++ : item.question);
  list_tasks();
}

void Coordinator::list_tasks() {
  using Kind = Task::Kind;
  std::vector<Task> tasks;
  for (std::size_t point = 0; point < agenda_.items.size(); ++point)
    tasks.insert(tasks.end(), {{Kind::solve, point}, {Kind::sample, point}});
  if (agenda_.purpose == Purpose::run) {
    tasks.insert(tasks.begin(), {Kind::detail, agenda_.featured});
    // Any report needs the featured point.
    std::stable_partition(tasks.begin(), tasks.end(),
                          [&](const Task& task) { return task.point == agenda_.featured; });
  } else {
    // A point without an exact answer must be refused before the long work.
    std::stable_partition(tasks.begin(), tasks.end(),
                          [](const Task& task) { return task.kind == Kind::solve; });
  }
  std::erase_if(tasks, [&](const Task& task) {
    if (ledger_.is_settled(key_for(task))) return true;
    if (task.kind != Kind::sample) return !is_ours(key_for(task));
    return (is_small(task) || agenda_.items[task.point].adaptive) && !is_ours(lots_[task.point]);
  });
  std::stable_partition(tasks.begin(), tasks.end(),
                        [&](const Task& task) { return is_small(task); });

  double total = 0;
  for (const Task& task : tasks) total += nanoseconds_for(task);
  double done = 0;
  for (Task& task : tasks) {
    task.from = done / total;
    task.to = (done += nanoseconds_for(task)) / total;
    (is_small(task) ? small_tasks_ : large_tasks_).push_back(task);
  }
  unfinished_ = tasks.size();
}

Key Coordinator::key_for(const Task& task) const {
  const Item& item = agenda_.items[task.point];
  return task.kind == Task::Kind::detail  ? agenda_.details
         : task.kind == Task::Kind::solve ? item.solution
                                          : item.estimate;
}

double Coordinator::nanoseconds_for(const Task& task) const {
  const Item& item = agenda_.items[task.point];
  if (task.kind == Task::Kind::sample) return item.nanoseconds;
  return 1e5 + std::min(item.operations, 1e11) * (task.kind == Task::Kind::detail ? 1 : 0.1);
}

bool Coordinator::is_small(const Task& task) const {
  if (task.kind == Task::Kind::sample &&
      (agenda_.purpose == Purpose::validate || agenda_.items[task.point].adaptive))
    return false;
  return nanoseconds_for(task) < 6e7;
}

bool Coordinator::is_ours(Key lot) const {
  return lot % agenda_.shard.count + 1 == agenda_.shard.index;
}

void Coordinator::enlist(Key agenda, unsigned threads) {
  if (agenda != agenda_.digest()) {
    throw InputError(
        "the ranks read different experiments; each must see the same config and maps, and get the "
        "same flags");
  }
  const std::lock_guard lock(turn_);
  threads_ += threads;
}

Offer Coordinator::ask(bool small) {
  const std::lock_guard lock(turn_);
  std::deque<Task>& tasks = small ? small_tasks_ : large_tasks_;
  if (stop_.stop_requested() || unfinished_ == 0) return {.done = true};
  if (!tasks.empty()) {
    Task task = tasks.front();
    tasks.pop_front();
    task.threads = small ? 1 : threads_;
    return {task};
  }
  if (small) return {.done = true};
  for (const auto& [ticket, one] : placed_) {
    if (one.shared && one.gathering.values_untaken() > 0)
      return {.help = OpenOrder{ticket, one.point, one.gathering.order()}};
  }
  return {};
}

void Coordinator::hand_in(const Task& task, std::optional<Result> result) {
  const std::lock_guard lock(turn_);
  if (result) ledger_.record({key_for(task), std::move(*result)});
  --unfinished_;
}

std::optional<Ticket> Coordinator::place(const Task& task, const simulate::Order& order) {
  const Item& item = agenda_.items[task.point];
  const Key lot = lots_[task.point];
  if (order.role == Role::stage && !is_ours(lot)) return std::nullopt;

  const std::lock_guard lock(turn_);
  simulate::Gathering gathering = ledger_.open(item.streams, order);
  if (order.role == Role::stage) staged_.insert(task.point);
  if (order.role == Role::whole && !is_small(task) && !item.adaptive &&
      !staged_.contains(task.point)) {
    // Slices are rotated, or one shard would get every point that has a single piece.
    const auto [index, count] = agenda_.shard;
    const std::uint64_t slice = (index + lot % count) % count;
    gathering.confine(slice_start(order, slice, count), slice_start(order, slice + 1, count));
  }
  placed_.emplace(next_ticket_, Placed{task.point, !is_small(task), std::move(gathering)});
  return next_ticket_++;
}

Trade Coordinator::trade(Ticket ticket, std::vector<simulate::Part> drawn,
                         simulate::Appetite appetite) {
  const std::lock_guard lock(turn_);
  const auto found = placed_.find(ticket);
  if (found == placed_.end()) return {};
  simulate::Gathering& gathering = found->second.gathering;
  const simulate::Series& series = gathering.order().series;
  for (simulate::Part& part : drawn) {
    if (const auto* runs = std::get_if<simulate::Runs>(&part.sum)) {
      for (const simulate::Runs::Run& run : runs->runs) walkers_drawn_ += run.walkers;
    } else {
      walkers_drawn_ += part.span.values(series) * series.population;
    }
    gathering.add(std::move(part));
  }
  if (stop_.stop_requested()) return {{}, gathering.values_missing()};
  return {gathering.take(appetite, found->second.shared ? threads_ : 1),
          gathering.values_missing()};
}

std::optional<simulate::Supply> Coordinator::collect(Ticket ticket) {
  const std::lock_guard lock(turn_);
  simulate::Gathering& gathering = placed_.at(ticket).gathering;
  if (gathering.values_missing() > 0) return std::nullopt;
  simulate::Supply supply = gathering.finish();
  placed_.erase(ticket);
  return supply;
}

void Coordinator::halt(std::exception_ptr failure) {
  if (const std::lock_guard lock(turn_); !failure_) failure_ = std::move(failure);
  stop_.request_stop();
}

void Coordinator::with_ledger(const std::function<void(Ledger&)>& use) {
  const std::lock_guard lock(turn_);
  use(ledger_);
}

bool Coordinator::is_done() const {
  const std::lock_guard lock(turn_);
  return unfinished_ == 0;
}

std::exception_ptr Coordinator::failure() const {
  const std::lock_guard lock(turn_);
  return failure_;
}

std::uint64_t Coordinator::walkers_drawn() const {
  const std::lock_guard lock(turn_);
  return walkers_drawn_;
}

}  // namespace sojourn::study
