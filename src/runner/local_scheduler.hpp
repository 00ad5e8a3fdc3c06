#pragma once

#include <deque>
#include <mutex>

#include "runner/scheduler.hpp"

namespace sojourn::runner {

/// Hands out the work of a plan that the cache lacks. Nothing else may use the cache while it
/// lives.
class LocalScheduler final : public Scheduler {
 public:
  LocalScheduler(const Plan& plan, ResultCache& cache);

  void join_run(unsigned threads) override;
  Offer next_task(bool small) override;
  void keep(KeyedResult found) override;
  void finish_task(const Task& task, std::optional<Result> result) override;
  std::optional<Ticket> open_request(const Task& task,
                                     const simulate::BatchRequest& request) override;
  Exchanged exchange_sums(Ticket ticket, std::vector<simulate::SpanSum> drawn,
                          simulate::ChunkSize chunk) override;
  std::optional<simulate::BatchResult> collect(Ticket ticket) override;
  [[nodiscard]] bool is_remote() const override { return false; }
  void halt(std::exception_ptr failure) override;
  [[nodiscard]] std::stop_token halted() const override { return stop_.get_token(); }

  /// Calls `use` while no worker can change the cache.
  void with_cache(const std::function<void(ResultCache&)>& use);
  [[nodiscard]] bool is_done() const;
  /// The first that was given to halt(), or null.
  [[nodiscard]] std::exception_ptr failure() const;
  [[nodiscard]] std::uint64_t walkers_drawn() const;

 private:
  struct Open {
    std::size_t point = 0;
    bool shared = false;
    simulate::Reduction reduction;
  };

  [[nodiscard]] bool is_ours(Hash shard_key) const;

  void list_tasks();

  const Plan& plan_;
  ResultCache& cache_;
  /// For each point, a number that decides which shard samples it if only one can.
  std::vector<Hash> shard_keys_;
  std::stop_source stop_;

  mutable std::mutex mutex_;
  std::deque<Task> small_tasks_;
  std::deque<Task> large_tasks_;
  std::size_t unfinished_ = 0;
  std::map<Ticket, Open> open_;
  /// Points that turned out to go by stages, which leaves them to this shard alone.
  std::set<std::size_t> staged_;
  Ticket next_ticket_ = 0;
  unsigned threads_ = 0;
  std::uint64_t walkers_drawn_ = 0;
  std::exception_ptr failure_;
};

}  // namespace sojourn::runner
