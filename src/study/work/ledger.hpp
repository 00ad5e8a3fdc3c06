// All the finished work of an experiment. Each entry is a pure function of its key, so any subset
// of the entries is a sound ledger too.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <variant>

#include "study/validation.hpp"
#include "study/work/agenda.hpp"

namespace sojourn::study {

/// What a task gives. The order is stored: add to it, never rearrange.
using Result = std::variant<Solution, simulate::Outcome, Details, ValidatedPoint>;

struct Finding {
  Key key = 0;
  Result result{};
};

struct ShelfKey {
  Key streams = 0;
  simulate::Series series{};

  friend auto operator<=>(const ShelfKey&, const ShelfKey&) = default;
};

struct Stock {
  ShelfKey shelf{};
  simulate::Span span{};
  /// Nothing if it is withdrawn.
  std::optional<simulate::Sum> sum{};
};

using Entry = std::variant<Finding, Stock>;

class Ledger {
 public:
  /// Takes in an entry that is stored already, so it is no change.
  void restore(Entry entry);
  /// Takes in everything from another ledger.
  void absorb(const Ledger& other);
  void record(Finding finding);
  /// Drops the findings that `later` has no use for, and the fleeting work of `earlier`.
  /// Returns whether there was any.
  bool prune(const Agenda& earlier, const Agenda& later);

  template <typename Kind>
  [[nodiscard]] const Kind* find(Key key) const {
    const auto found = findings_.find(key);
    return found == findings_.end() ? nullptr : std::get_if<Kind>(&found->second);
  }
  /// Whether there is a finding that no more work could improve.
  [[nodiscard]] bool is_settled(Key key) const;
  [[nodiscard]] bool has_sums(Key streams) const;
  [[nodiscard]] bool has_sums() const;

  /// Begins to gather an order, from the sums that there are. What is added to it is kept here.
  simulate::Gathering open(Key streams, const simulate::Order& order);
  /// As much of an order as there is.
  [[nodiscard]] simulate::Supply supply(Key streams, const simulate::Order& order) const;

  /// The entries since the last call, withdrawals last: a sum goes only once the larger is in.
  std::vector<Entry> take_changes();
  void for_each(const std::function<void(Entry)>& visit) const;

 private:
  void adopt(Key streams, simulate::Gathering& gathering) const;

  std::map<Key, Result> findings_;
  std::map<ShelfKey, simulate::Shelf> shelves_;
  std::set<Key> new_findings_;
};

}  // namespace sojourn::study
