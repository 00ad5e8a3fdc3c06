// The scheduler across MPI ranks: rank 0 has it, and the others call it by messages.
#pragma once

#include <memory>
#include <thread>

#include "runner/link.hpp"
#include "runner/scheduler.hpp"

namespace sojourn::runner {

/// Rank 0's scheduler, as another rank sees it. Once it is halted, its calls throw Cancelled.
class RemoteScheduler : public Scheduler {
 public:
  /// Says which run this rank was given. It must come before any call but halt().
  virtual void introduce(Hash identity) = 0;
};

/// Each rank but 0 makes exactly one, since rank 0 waits for it to end.
std::unique_ptr<RemoteScheduler> remote_scheduler(Link& link);

/// On rank 0, answers the other ranks on a thread of its own.
class Server {
 public:
  explicit Server(Link& link) : link_(link), present_(link.ranks() - 1) {}
  /// Tells the ranks that are still there to stop, and waits until they have left.
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  [[nodiscard]] unsigned ranks() const { return static_cast<unsigned>(link_.ranks()); }

  /// Waits until every rank has said which run it was given. Throws InputError if one differs, or
  /// whatever error a rank has met.
  void require_agreement(Hash identity);

  /// Serves the scheduler until the returned thread is destroyed.
  [[nodiscard]] std::jthread serve(Scheduler& scheduler);

 private:
  void answer_until(Scheduler* scheduler, const std::stop_token& stop);

  Link& link_;
  int present_;
  /// Those whose introduction is not answered yet.
  std::vector<int> waiting_;
};

}  // namespace sojourn::runner
