#include "simulate/orders/gathering.hpp"

#include <algorithm>

namespace sojourn::simulate {
namespace {

enum class Sifted { keep, drop, halve };

Sum without_curve(Sum sum) {
  if (auto* sample = std::get_if<Sample>(&sum)) sample->curve.clear();
  if (auto* counts = std::get_if<Counts>(&sum)) counts->deaths = counts->exit_counts = {};
  return sum;
}

}  // namespace

Gathering::Gathering(Order order, Shelf* shelf)
    : order_(std::move(order)),
      shelf_(shelf),
      roots_(order_.spans()),
      todo_(roots_.begin(), roots_.end()),
      untaken_(order_.values()),
      missing_(untaken_) {}

template <typename Keep>
void Gathering::sift(Keep keep) {
  for (std::deque<Span> rest = std::exchange(todo_, {}); !rest.empty();) {
    const Span span = rest.front();
    rest.pop_front();
    const Sifted fate = keep(span);
    if (fate == Sifted::drop) {
      missing_ = untaken_ -= span.values(order_.series);
    } else if (fate == Sifted::halve && span.count > 1) {
      rest.insert(rest.begin(), {span.lower_half(), span.upper_half()});
    } else {
      todo_.push_back(span);
    }
  }
}

void Gathering::adopt(const Shelf& shelf) {
  const bool bare = order_.series.curve == CurveDetail::none && !order_.series.law;
  std::vector<Part> parts;
  sift([&](const Span& span) {
    if (const auto found = shelf.sums().find(span); found != shelf.sums().end()) {
      parts.push_back({span, bare ? without_curve(found->second) : found->second});
      return Sifted::drop;
    }
    const auto within = shelf.sums().lower_bound({span.first, 1});
    return within != shelf.sums().end() && within->first.first < span.end() ? Sifted::halve
                                                                            : Sifted::keep;
  });
  for (Part& part : parts) merge(std::move(part));
}

void Gathering::confine(std::uint64_t first, std::uint64_t end) {
  sift([&](const Span& span) {
    if (span.end() <= first || span.first >= end) return Sifted::drop;
    return span.first >= first && span.end() <= end ? Sifted::keep : Sifted::halve;
  });
}

std::vector<Span> Gathering::take(Appetite appetite, unsigned threads) {
  const std::uint64_t share = threads > 1 ? untaken_ / (2 * std::uint64_t{threads}) : untaken_;
  const std::uint64_t wanted = std::min(appetite.most, std::max(appetite.least, share));
  std::vector<Span> spans;
  for (std::uint64_t taken = 0; !todo_.empty() && (spans.empty() || 2 * taken < wanted);) {
    Span span = todo_.front();
    todo_.pop_front();
    for (; span.count > 1 && taken + span.values(order_.series) > wanted; span = span.lower_half())
      todo_.push_front(span.upper_half());
    taken += span.values(order_.series);
    untaken_ -= span.values(order_.series);
    spans.push_back(span);
  }
  return spans;
}

void Gathering::add(Part part) {
  missing_ -= part.span.values(order_.series);
  merge(std::move(part));
}

void Gathering::merge(Part part) {
  Span span = part.span;
  Sum sum = std::move(part.sum);
  while (!std::ranges::binary_search(roots_, span)) {
    const auto other = done_.find({span.first ^ span.count, span.count});
    if (other == done_.end()) break;
    if (shelf_ != nullptr) {
      shelf_->withdraw(other->first);
      shelf_->withdraw(span);
    }
    if (other->first < span) std::swap(sum, other->second);
    simulate::add(sum, other->second);
    span = {std::min(span.first, other->first.first), 2 * span.count};
    done_.erase(other);
  }
  if (shelf_ != nullptr) shelf_->put(span, sum, false);
  done_.emplace(span, std::move(sum));
}

Supply Gathering::finish() {
  if (shelf_ != nullptr) {
    for (const auto& [span, sum] : done_) shelf_->put(span, sum, true);
  }
  Supply supply;
  std::uint64_t next = order_.cuts.front();
  for (auto& [span, sum] : done_) {
    if (span.first != next) break;
    if (next == order_.cuts[supply.sums.size()]) {
      supply.sums.push_back(std::move(sum));
    } else {
      simulate::add(supply.sums.back(), sum);
    }
    next = span.end();
  }
  supply.complete = next == order_.cuts.back();
  return supply;
}

}  // namespace sojourn::simulate
