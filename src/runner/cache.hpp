// All the finished work of an experiment. Each entry is a pure function of its key, so any subset
// of the entries is a sound cache too.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <variant>

#include "runner/plan.hpp"
#include "study/validation.hpp"

namespace sojourn::runner {

/// What a task gives, or settles on the way. The order of the kinds is stored: add to it, never
/// rearrange.
using Result = std::variant<records::Solution, simulate::Outcome, records::Details,
                            study::ValidatedPoint, simulate::Plan>;

/// Whether no more work or memory could improve it.
bool is_final(const Result& result);

struct KeyedResult {
  Hash key = 0;
  Result result{};
};

struct SeriesKey {
  Hash streams = 0;
  simulate::Series series{};

  friend auto operator<=>(const SeriesKey&, const SeriesKey&) = default;
};

struct PartialSum {
  SeriesKey series{};
  simulate::Span span{};
  /// Nothing if it is withdrawn.
  std::optional<simulate::Sum> sum{};
};

using Entry = std::variant<KeyedResult, PartialSum>;

class ResultCache {
 public:
  /// Adds an entry that is already in the journal, so take_changes() leaves it out.
  void restore(Entry entry);
  /// Adds everything from another cache.
  void absorb(const ResultCache& other);
  void record(KeyedResult keyed);
  /// Drops the results that `later` has no use for, and the transient work of `earlier`.
  /// Returns whether there was any.
  bool prune(const Plan& earlier, const Plan& later);

  template <typename Kind>
  [[nodiscard]] const Kind* find(Hash key) const {
    const auto found = results_.find(key);
    return found == results_.end() ? nullptr : std::get_if<Kind>(&found->second);
  }
  /// Whether there is a result that is final.
  [[nodiscard]] bool is_settled(Hash key) const;
  [[nodiscard]] bool has_sums(Hash streams) const;
  [[nodiscard]] bool has_sums() const;
  /// Whether there are weighted sums from samplers of an earlier version.
  [[nodiscard]] bool has_earlier_sums(Hash streams) const;

  [[nodiscard]] std::vector<std::pair<simulate::Series, std::uint64_t>> walker_steps_by_series(
      Hash streams) const;

  /// Starts a request's reduction from the cached sums. What is added to it is cached too.
  simulate::Reduction open(Hash streams, const simulate::BatchRequest& request);
  /// The part of a request that the cached sums cover.
  [[nodiscard]] simulate::BatchResult lookup(Hash streams,
                                             const simulate::BatchRequest& request) const;

  /// The entries since the last call, withdrawals last: a sum goes only once the larger is in.
  std::vector<Entry> take_changes();
  void for_each(const std::function<void(Entry)>& visit) const;

 private:
  /// The sums of one series, whose spans may nest.
  struct SeriesSums {
    std::map<simulate::Span, simulate::Sum> sums;
    /// Those that are dropped once they are part of a larger sum.
    std::set<simulate::Span> provisional;
    /// Those added or dropped since the last take_changes().
    std::set<simulate::Span> changed;

    /// A Reduction::Observer.
    void observe(const simulate::Span& span, const simulate::Sum* sum, bool final);
  };

  void adopt(Hash streams, simulate::Reduction& reduction) const;

  std::map<Hash, Result> results_;
  std::map<SeriesKey, SeriesSums> sums_;
  std::set<Hash> new_results_;
};

}  // namespace sojourn::runner
