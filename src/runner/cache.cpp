#include "runner/cache.hpp"

#include <algorithm>
#include <utility>

namespace sojourn::runner {

void ResultCache::SeriesSums::observe(const simulate::Span& span, const simulate::Sum* sum,
                                      bool final) {
  if (sum == nullptr) {
    if (provisional.erase(span) == 0) return;
    sums.erase(span);
    // One that came and went between two calls of take_changes() is no change.
    if (changed.erase(span) == 0) changed.insert(span);
  } else if (sums.try_emplace(span, *sum).second) {
    changed.insert(span);
    if (!final) provisional.insert(span);
  } else if (final) {
    provisional.erase(span);
  }
}

void ResultCache::restore(Entry entry) {
  if (auto* keyed = std::get_if<KeyedResult>(&entry)) {
    if (!is_settled(keyed->key)) results_[keyed->key] = std::move(keyed->result);
  } else {
    auto& partial = std::get<PartialSum>(entry);
    auto& sums = sums_[partial.series].sums;
    sums.erase(partial.span);
    if (partial.sum) sums.emplace(partial.span, std::move(*partial.sum));
  }
}

void ResultCache::absorb(const ResultCache& other) {
  other.for_each([&](Entry entry) { restore(std::move(entry)); });
}

void ResultCache::record(KeyedResult keyed) {
  results_[keyed.key] = std::move(keyed.result);
  new_results_.insert(keyed.key);
}

bool ResultCache::prune(const Plan& earlier, const Plan& later) {
  std::set<Hash> wanted{later.details};
  for (const PlannedPoint& item : later.points)
    wanted.insert({item.solution, item.estimate, item.sampling_plan()});
  std::set<Hash> transient;
  for (const PlannedPoint& item : earlier.points) {
    if (!item.transient) continue;
    wanted.erase(item.estimate);
    wanted.erase(item.sampling_plan());
    transient.insert(item.streams);
  }
  const auto is_unwanted = [&](const auto& one) { return !wanted.contains(one.first); };
  const auto is_transient = [&](const auto& one) { return transient.contains(one.first.streams); };
  return std::erase_if(results_, is_unwanted) + std::erase_if(sums_, is_transient) > 0;
}

bool is_final(const Result& result) {
  if (const auto* outcome = std::get_if<simulate::Outcome>(&result)) return outcome->complete;
  if (const auto* solution = std::get_if<records::Solution>(&result)) return solution->final;
  if (const auto* details = std::get_if<records::Details>(&result))
    return details->final && (details->lifetime || !details->lifetime_missing.empty());
  return true;
}

bool ResultCache::is_settled(Hash key) const {
  const auto found = results_.find(key);
  return found != results_.end() && is_final(found->second);
}

bool ResultCache::has_sums(Hash streams) const {
  for (auto at = sums_.lower_bound({streams}); at != sums_.end() && at->first.streams == streams;
       ++at) {
    if (!at->second.sums.empty()) return true;
  }
  return false;
}

bool ResultCache::has_sums() const {
  return std::ranges::any_of(sums_, [](const auto& one) { return !one.second.sums.empty(); });
}

std::vector<std::pair<simulate::Series, std::uint64_t>> ResultCache::walker_steps_by_series(
    Hash streams) const {
  std::vector<std::pair<simulate::Series, std::uint64_t>> found;
  for (auto at = sums_.lower_bound({streams}); at != sums_.end() && at->first.streams == streams;
       ++at) {
    std::uint64_t& steps = found.emplace_back(at->first.series, 0).second;
    const auto& sums = at->second.sums;
    for (auto one = sums.begin(); one != sums.end();
         one = sums.lower_bound({one->first.end(), 0})) {
      one = std::prev(sums.lower_bound({one->first.first + 1, 0}));  // the longest from there
      if (const auto* counts = std::get_if<simulate::Counts>(&one->second))
        steps += counts->walker_steps;
      if (const auto* sample = std::get_if<simulate::Sample>(&one->second))
        steps += sample->walker_steps;
    }
  }
  return found;
}

bool ResultCache::has_earlier_sums(Hash streams) const {
  for (auto at = sums_.lower_bound({streams}); at != sums_.end() && at->first.streams == streams;
       ++at) {
    const simulate::Series& series = at->first.series;
    if (series.kind != simulate::Series::Kind::plain &&
        series.version < simulate::Series::latest_version)
      return true;
  }
  return false;
}

void ResultCache::adopt(Hash streams, simulate::Reduction& reduction) const {
  // Sums with a curve and a law are of the same walkers, so they serve too.
  simulate::Series featured = reduction.request().series;
  featured.curve = CurveDetail::thinned;
  featured.law = featured.kind == simulate::Series::Kind::plain;
  for (const simulate::Series& series : {reduction.request().series, featured}) {
    if (const auto found = sums_.find({streams, series}); found != sums_.end())
      reduction.adopt(found->second.sums);
  }
}

simulate::Reduction ResultCache::open(Hash streams, const simulate::BatchRequest& request) {
  simulate::Reduction reduction(
      request, std::bind_front(&SeriesSums::observe, &sums_[{streams, request.series}]));
  adopt(streams, reduction);
  return reduction;
}

simulate::BatchResult ResultCache::lookup(Hash streams,
                                          const simulate::BatchRequest& request) const {
  simulate::Reduction reduction(request);
  adopt(streams, reduction);
  return reduction.finish();
}

std::vector<Entry> ResultCache::take_changes() {
  std::vector<Entry> entries;
  std::vector<PartialSum> withdrawn;
  for (auto& [key, series] : sums_) {
    for (const simulate::Span& span : std::exchange(series.changed, {})) {
      if (const auto found = series.sums.find(span); found != series.sums.end()) {
        entries.emplace_back(PartialSum{key, span, found->second});
      } else {
        withdrawn.push_back({key, span});
      }
    }
  }
  for (const Hash key : std::exchange(new_results_, {}))
    entries.emplace_back(KeyedResult{key, results_.at(key)});
  entries.insert(entries.end(), withdrawn.begin(), withdrawn.end());
  return entries;
}

void ResultCache::for_each(const std::function<void(Entry)>& visit) const {
  for (const auto& [key, result] : results_) visit(KeyedResult{key, result});
  for (const auto& [key, series] : sums_) {
    for (const auto& [span, sum] : series.sums) visit(PartialSum{key, span, sum});
  }
}

}  // namespace sojourn::runner
