#include "study/work/ledger.hpp"

#include <algorithm>

namespace sojourn::study {

void Ledger::restore(Entry entry) {
  if (auto* finding = std::get_if<Finding>(&entry)) {
    if (!is_settled(finding->key)) findings_[finding->key] = std::move(finding->result);
  } else {
    auto& stock = std::get<Stock>(entry);
    shelves_[stock.shelf].restore(stock.span, std::move(stock.sum));
  }
}

void Ledger::absorb(const Ledger& other) {
  other.for_each([&](Entry entry) { restore(std::move(entry)); });
}

void Ledger::record(Finding finding) {
  findings_[finding.key] = std::move(finding.result);
  new_findings_.insert(finding.key);
}

bool Ledger::prune(const Agenda& earlier, const Agenda& later) {
  std::set<Key> wanted{later.details};
  for (const Item& item : later.items) wanted.insert({item.solution, item.estimate});
  std::set<Key> fleeting;
  for (const Item& item : earlier.items) {
    if (!item.fleeting) continue;
    wanted.erase(item.estimate);
    fleeting.insert(item.streams);
  }
  const auto is_unwanted = [&](const auto& one) { return !wanted.contains(one.first); };
  const auto is_fleeting = [&](const auto& one) { return fleeting.contains(one.first.streams); };
  return std::erase_if(findings_, is_unwanted) + std::erase_if(shelves_, is_fleeting) > 0;
}

bool Ledger::is_settled(Key key) const {
  if (const auto* outcome = find<simulate::Outcome>(key)) return outcome->complete;
  if (const auto* solution = find<Solution>(key)) return solution->final;
  if (const auto* details = find<Details>(key)) return details->final;
  return findings_.contains(key);
}

bool Ledger::has_sums(Key streams) const {
  for (auto at = shelves_.lower_bound({streams});
       at != shelves_.end() && at->first.streams == streams; ++at) {
    if (!at->second.sums().empty()) return true;
  }
  return false;
}

bool Ledger::has_sums() const {
  return std::ranges::any_of(shelves_, [](const auto& one) { return !one.second.sums().empty(); });
}

void Ledger::adopt(Key streams, simulate::Gathering& gathering) const {
  // A point that was featured has the same walkers, with more noted of each.
  simulate::Series featured = gathering.order().series;
  featured.curve = CurveDetail::thinned;
  featured.law = featured.kind == simulate::Series::Kind::plain;
  for (const simulate::Series& series : {gathering.order().series, featured}) {
    if (const auto found = shelves_.find({streams, series}); found != shelves_.end())
      gathering.adopt(found->second);
  }
}

simulate::Gathering Ledger::open(Key streams, const simulate::Order& order) {
  simulate::Gathering gathering(order, &shelves_[{streams, order.series}]);
  adopt(streams, gathering);
  return gathering;
}

simulate::Supply Ledger::supply(Key streams, const simulate::Order& order) const {
  simulate::Gathering gathering(order);
  adopt(streams, gathering);
  return gathering.finish();
}

std::vector<Entry> Ledger::take_changes() {
  std::vector<Entry> entries;
  std::vector<Stock> withdrawn;
  for (auto& [key, shelf] : shelves_) {
    for (const simulate::Span& span : shelf.take_changes()) {
      if (const auto found = shelf.sums().find(span); found != shelf.sums().end()) {
        entries.emplace_back(Stock{key, span, found->second});
      } else {
        withdrawn.push_back({key, span});
      }
    }
  }
  for (const Key key : std::exchange(new_findings_, {}))
    entries.emplace_back(Finding{key, findings_.at(key)});
  entries.insert(entries.end(), withdrawn.begin(), withdrawn.end());
  return entries;
}

void Ledger::for_each(const std::function<void(Entry)>& visit) const {
  for (const auto& [key, result] : findings_) visit(Finding{key, result});
  for (const auto& [key, shelf] : shelves_) {
    for (const auto& [span, sum] : shelf.sums()) visit(Stock{key, span, sum});
  }
}

}  // namespace sojourn::study
