#include "runner/remote.hpp"

#include <mutex>

#include <fmt/format.h>

#include "core/waiting.hpp"
#include "runner/schema.hpp"

namespace sojourn::runner {
namespace {

// A request is a Call's letter and its encoded arguments. A reply is `going` or `halted`, and the
// encoded result.
enum class Call : char {
  introduce = 'n',
  join_run = 'e',
  next_task = 'a',
  keep = 'k',
  finish_task = 'i',
  open_request = 'p',
  exchange_sums = 't',
  collect = 'c',
  halt = 'h',
  ping = '?',
  /// The last from each rank.
  leave = 'l',
};

constexpr char going = '+';
constexpr char halted = '-';

enum class Cause : std::uint8_t { interruption, bad_input, failure };

class LinkedScheduler final : public RemoteScheduler {
 public:
  explicit LinkedScheduler(Link& link)
      : link_(link), pinger_([this](const std::stop_token& stop) { keep_pinging(stop); }) {}

  ~LinkedScheduler() override {
    pinger_ = {};
    exchange(Call::leave, "");
  }

  void introduce(Hash identity) override { call(Call::introduce, identity); }
  void join_run(unsigned threads) override { call(Call::join_run, threads); }
  Offer next_task(bool small) override { return decode<Offer>(call(Call::next_task, small)); }
  void keep(KeyedResult found) override { call(Call::keep, std::move(found)); }
  void finish_task(const Task& task, std::optional<Result> result) override {
    call(Call::finish_task, task, std::move(result));
  }
  std::optional<Ticket> open_request(const Task& task,
                                     const simulate::BatchRequest& request) override {
    return decode<std::optional<Ticket>>(call(Call::open_request, task, request));
  }
  Exchanged exchange_sums(Ticket ticket, std::vector<simulate::SpanSum> drawn,
                          simulate::ChunkSize chunk) override {
    return decode<Exchanged>(call(Call::exchange_sums, ticket, std::move(drawn), chunk));
  }
  std::optional<simulate::BatchResult> collect(Ticket ticket) override {
    return decode<std::optional<simulate::BatchResult>>(call(Call::collect, ticket));
  }

  [[nodiscard]] bool is_remote() const override { return true; }

  void halt(std::exception_ptr failure) override {
    std::tuple<Cause, std::string> why{Cause::interruption, ""};
    try {
      if (failure) std::rethrow_exception(failure);
    } catch (const InputError& error) {
      why = {Cause::bad_input, error.what()};
    } catch (const std::exception& error) {
      why = {Cause::failure, error.what()};
    } catch (...) {
      why = {Cause::failure, "the model threw something that is no std::exception"};
    }
    exchange(Call::halt, encode(why));
  }
  [[nodiscard]] std::stop_token halted() const override { return stop_.get_token(); }

 private:
  std::string exchange(Call kind, const std::string& arguments) {
    const std::lock_guard lock(mutex_);
    link_.send(0, static_cast<char>(kind) + arguments);
    for (Backoff backoff;; backoff.pause()) {
      if (const std::optional<Link::Message> reply = link_.receive()) {
        if (reply->text.front() != going) stop_.request_stop();
        return reply->text.substr(1);
      }
    }
  }

  template <typename... Arguments>
  std::string call(Call kind, Arguments... arguments) {
    std::string reply = exchange(kind, encode(std::tuple(std::move(arguments)...)));
    if (stop_.stop_requested()) throw Cancelled();
    return reply;
  }

  /// A rank in a long task must hear of a halt too.
  void keep_pinging(const std::stop_token& stop) {
    while (rest(std::chrono::milliseconds(200), stop)) exchange(Call::ping, "");
  }

  Link& link_;
  std::mutex mutex_;
  std::stop_source stop_;
  std::jthread pinger_;
};

template <typename Result, typename... Arguments>
std::string forward(Scheduler& scheduler, Result (Scheduler::*function)(Arguments...),
                    std::string_view text) {
  auto arguments =
      std::tuple_cat(std::tie(scheduler), decode<std::tuple<std::decay_t<Arguments>...>>(text));
  if constexpr (std::is_void_v<Result>) {
    std::apply(function, std::move(arguments));
    return {};
  } else {
    return encode(std::apply(function, std::move(arguments)));
  }
}

/// For a halt: throws the rank's error, if it had one.
void raise_cause(const Link::Message& request) {
  const auto [cause, what] =
      decode<std::tuple<Cause, std::string>>(std::string_view(request.text).substr(1));
  const std::string message = fmt::format("on rank {}: {}", request.sender, what);
  if (cause == Cause::bad_input) throw InputError(message);
  if (cause == Cause::failure) throw Error(message);
}

std::string answer(Scheduler& scheduler, const Link::Message& request) {
  const std::string_view text = std::string_view(request.text).substr(1);
  switch (static_cast<Call>(request.text.front())) {
    case Call::join_run: return forward(scheduler, &Scheduler::join_run, text);
    case Call::next_task: return forward(scheduler, &Scheduler::next_task, text);
    case Call::keep: return forward(scheduler, &Scheduler::keep, text);
    case Call::finish_task: return forward(scheduler, &Scheduler::finish_task, text);
    case Call::open_request: return forward(scheduler, &Scheduler::open_request, text);
    case Call::exchange_sums: return forward(scheduler, &Scheduler::exchange_sums, text);
    case Call::collect: return forward(scheduler, &Scheduler::collect, text);
    case Call::introduce:
    case Call::ping:
    case Call::leave: return {};
    case Call::halt: break;
  }
  raise_cause(request);
  scheduler.halt(nullptr);
  return {};
}

}  // namespace

std::unique_ptr<RemoteScheduler> remote_scheduler(Link& link) {
  return std::make_unique<LinkedScheduler>(link);
}

Server::~Server() { answer_until(nullptr, {}); }

void Server::require_agreement(Hash identity) {
  for (Backoff backoff; std::ssize(waiting_) < present_;) {
    const std::optional<Link::Message> request = link_.receive();
    if (!request) {
      backoff.pause();
      continue;
    }
    const auto call = static_cast<Call>(request->text.front());
    if (call == Call::introduce) {
      waiting_.push_back(request->sender);
      if (std::get<0>(decode<std::tuple<Hash>>(std::string_view(request->text).substr(1))) ==
          identity)
        continue;
      throw InputError(fmt::format(
          "the ranks read different experiments, or were given different folders or shards (rank "
          "{} and rank 0). The ranks of one "
          "run need the same config, files and flags; for separate tasks, give each --no-mpi",
          request->sender));
    }
    link_.send(request->sender, std::string(1, call == Call::ping ? going : halted));
    if (call == Call::ping) continue;
    raise_cause(*request);
    throw Cancelled();
  }
}

std::jthread Server::serve(Scheduler& scheduler) {
  return std::jthread(
      [this, &scheduler](const std::stop_token& stop) { answer_until(&scheduler, stop); });
}

void Server::answer_until(Scheduler* scheduler, const std::stop_token& stop) {
  for (const int rank : std::exchange(waiting_, {}))
    link_.send(rank, std::string(1, scheduler != nullptr ? going : halted));
  for (Backoff backoff; present_ > 0 && !stop.stop_requested();) {
    const std::optional<Link::Message> request = link_.receive();
    if (!request) {
      backoff.pause();
      continue;
    }
    backoff = {};
    if (request->text.front() == static_cast<char>(Call::leave)) --present_;
    std::string result;
    try {
      if (scheduler != nullptr) result = answer(*scheduler, *request);
    } catch (...) {
      scheduler->halt(std::current_exception());
    }
    const bool over = scheduler == nullptr || scheduler->halted().stop_requested();
    link_.send(request->sender, over ? std::string(1, halted) : going + result);
  }
}

}  // namespace sojourn::runner
