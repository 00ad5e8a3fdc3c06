// SuiteSparse's AMD gives the order of the pivots. This file groups them into fronts.

#include <amd.h>

#include <algorithm>
#include <new>
#include <utility>

#include "exact/lifetime/order.hpp"

namespace sojourn::exact {
namespace {

constexpr State none = ~State{0};

/// The states in the order of elimination.
std::vector<State> find_pivots(const Neighbours& neighbours) {
  std::vector<std::int64_t> ends{0};
  std::vector<std::int64_t> columns;
  columns.reserve(1);  // AMD refuses a null pointer
  for (State state = 0; state < neighbours.size(); ++state) {
    neighbours.for_each(state, [&](State other) { columns.push_back(other); });
    ends.push_back(std::ssize(columns));
  }
  std::vector<std::int64_t> order(neighbours.size());
  if (amd_l_order(std::ssize(order), ends.data(), columns.data(), order.data(), nullptr, nullptr) <
      AMD_OK)
    throw std::bad_alloc();
  return {order.begin(), order.end()};
}

/// Each state's parent in the elimination tree (Liu 1986): the first later pivot that it is tied
/// to.
std::vector<State> find_parents(const Neighbours& neighbours, const std::vector<State>& pivots) {
  std::vector<State> parents(pivots.size(), none);
  std::vector<State> ancestors(pivots.size(), none);
  std::vector<bool> done(pivots.size());
  for (const State pivot : pivots) {
    neighbours.for_each(pivot, [&](State other) {
      while (other != none && done[other]) {
        if (ancestors[other] == none) parents[other] = pivot;
        other = std::exchange(ancestors[other], pivot);
      }
    });
    done[pivot] = true;
  }
  return parents;
}

/// Ranks that have the same fill, and in which each subtree is a run that ends with its root.
std::vector<State> postorder(const std::vector<State>& pivots, const std::vector<State>& parents) {
  std::vector<State> sizes(pivots.size(), 1);
  for (const State pivot : pivots) {
    if (parents[pivot] != none) sizes[parents[pivot]] += sizes[pivot];
  }
  std::vector<State> ranks(pivots.size());
  std::vector<State> free_below(pivots.size());
  auto free_for_roots = static_cast<State>(pivots.size());
  for (std::size_t left = pivots.size(); left > 0; --left) {
    const State pivot = pivots[left - 1];
    State& end = parents[pivot] == none ? free_for_roots : free_below[parents[pivot]];
    ranks[pivot] = free_below[pivot] = end - 1;
    end -= sizes[pivot];
  }
  return ranks;
}

}  // namespace

std::optional<EliminationOrder> minimum_degree(const Neighbours& neighbours) {
  std::vector<State> pivots = find_pivots(neighbours);
  const std::vector<State> parents = find_parents(neighbours, pivots);
  EliminationOrder order;
  order.ranks = postorder(pivots, parents);
  std::vector<State> children(pivots.size());
  for (State state = 0; state < pivots.size(); ++state) {
    pivots[order.ranks[state]] = state;
    if (parents[state] != none) ++children[order.ranks[parents[state]]];
  }

  std::vector<EliminationOrder::Front>& fronts = order.fronts;
  std::vector<std::size_t> waiting;  // fronts whose parents are still to come
  std::vector<std::size_t> in_border_of(pivots.size(), none);
  std::vector<State> added;
  std::size_t border_entries = 0;
  for (State rank = 0; rank < pivots.size(); ++rank) {
    // The last child is the latest front. The pivot joins it if it adds little to its border.
    const std::size_t last = children[rank] > 0 ? fronts.size() - 1 : fronts.size();
    added.clear();
    const auto tie = [&](State other) {
      if (other > rank && std::exchange(in_border_of[other], last) != last) added.push_back(other);
    };
    neighbours.for_each(pivots[rank], [&](State other) { tie(order.ranks[other]); });
    for (State child = 0; child < children[rank]; ++child, waiting.pop_back()) {
      if (child > 0) std::ranges::for_each(fronts[waiting.back()].border, tie);
    }
    // A path would otherwise be one dense front, since each pivot adds only the next.
    if (last < fronts.size() && (added.empty() || fronts[last].pivots() * added.size() <= 8)) {
      fronts[last].end = rank + 1;
      fronts[last].children += children[rank] - 1;
      fronts[last].border.insert(fronts[last].border.end(), added.begin(), added.end());
    } else {
      if (last < fronts.size())
        std::ranges::copy_if(fronts[last].border, back_inserter(added),
                             [&](State other) { return other > rank; });
      for (const State other : added) in_border_of[other] = fronts.size();
      fronts.push_back({rank, rank + 1, added, children[rank]});
      if ((border_entries += added.size()) > 64 * pivots.size() + (1U << 27U)) return std::nullopt;
    }
    waiting.push_back(fronts.size() - 1);
  }
  for (EliminationOrder::Front& front : fronts) {
    std::erase_if(front.border, [&](State rank) { return rank < front.end; });
    sort_distinct(front.border);
  }
  order.finish();
  return order;
}

}  // namespace sojourn::exact
