#include "exact/lifetime/order.hpp"

#include <algorithm>
#include <numeric>

namespace sojourn::exact {
namespace {

using Front = EliminationOrder::Front;

constexpr std::size_t leaf_size = 12;
constexpr State unranked = ~State{0};

class Dissector {
 public:
  Dissector(const Neighbours& neighbours, const Projections& projections, const ThreadPool& pool,
            std::vector<State>& ranks)
      : neighbours_(neighbours),
        projections_(projections),
        pool_(pool),
        ranks_(ranks),
        reaches_(projections.size()),
        states_(neighbours.size()),
        spare_(neighbours.size()) {
    std::iota(states_.begin(), states_.end(), 0);
    ranks_.assign(states_.size(), unranked);
    pool.for_each(projections.size(), [&](std::uint64_t direction, std::uint64_t end, unsigned) {
      for (; direction < end; ++direction) {
        const std::vector<std::int32_t>& values = projections[direction];
        std::int32_t reach = 0;
        for (State state = 0; state < values.size(); ++state) {
          for (const IncomingEdges::Edge& edge : neighbours.incoming[state])
            reach = std::max(reach, std::abs(values[edge.source] - values[state]));
        }
        reaches_[direction] = reach;
      }
    });
  }

  /// Gives the ranks from `first` to before `end` to the states that are there in states_, and adds
  /// their fronts. The separators around them have their ranks by now.
  void order(State first, State end, std::vector<Front>& fronts) {
    const auto [below, above] =
        end - first <= leaf_size ? std::pair{first, first} : split(first, end);
    Front front{above, end, {}, 0};
    for (State rank = above; rank < end; ++rank) ranks_[states_[rank]] = rank;
    std::vector<State> border;
    const auto take_border = [&](const Front& child) {
      ++front.children;
      border.insert(border.end(), std::ranges::lower_bound(child.border, end), child.border.end());
    };
    constexpr State worth_sharing = 20'000;
    std::vector<Front> upper_fronts;
    const bool shared = pool_.size() > 1 && end - first > worth_sharing;
    if (shared) {
      pool_.for_each(
          2, [&, below = below, above = above](std::uint64_t half, std::uint64_t last, unsigned) {
            if (half == 0 && first < below) order(first, below, fronts);
            if (last == 2 && below < above) order(below, above, upper_fronts);
          });
    } else if (first < below) {
      order(first, below, fronts);
    }
    if (first < below) take_border(fronts.back());
    std::ranges::move(upper_fronts, std::back_inserter(fronts));
    if (!shared && below < above) order(below, above, fronts);
    if (below < above) take_border(fronts.back());

    for (State rank = above; rank < end; ++rank) {
      neighbours_.for_each(states_[rank], [&](State other) {
        if (ranks_[other] >= end) border.push_back(ranks_[other]);
      });
    }
    sort_distinct(border);
    front.border = std::move(border);
    fronts.push_back(std::move(front));
  }

 private:
  struct Cut {
    std::size_t direction = 0;
    std::int32_t plane = 0;
    /// Those at or below the plane that have a neighbour above it, in ascending order.
    std::vector<State> separator{};
  };

  /// The plane through the part's middle. Nothing if it all lies in one.
  [[nodiscard]] std::optional<Cut> cut_across(std::size_t direction,
                                              std::span<const State> part) const {
    const std::vector<std::int32_t>& values = projections_[direction];
    // A sample's median is near enough.
    std::array<std::int32_t, 255> sample;  // NOLINT(*-member-init): only what is set is read
    const std::size_t count = std::min(part.size(), part.size() > 2000 ? sample.size() : 63);
    for (std::size_t i = 0; i < count; ++i)
      sample[i] = values
          [part[count == part.size() ? i : (i * 0x9E3779B97F4A7C15U >> 32U) * part.size() >> 32U]];
    std::nth_element(sample.begin(), sample.begin() + count / 2, sample.begin() + count);
    const std::int32_t most = *std::max_element(sample.begin() + count / 2, sample.begin() + count);
    Cut cut{direction, std::min(sample[count / 2], most - 1)};
    bool any_below = false;
    for (const State state : part) {
      const std::int32_t depth = cut.plane - values[state];
      any_below |= depth >= 0;
      if (static_cast<std::uint32_t>(depth) >= static_cast<std::uint32_t>(reaches_[direction]))
        continue;
      bool touches = false;
      neighbours_.for_each(state, [&](State other) {
        touches |= values[other] > cut.plane && ranks_[other] == unranked;
      });
      if (touches) cut.separator.push_back(state);
    }
    return any_below ? std::optional(std::move(cut)) : std::nullopt;
  }

  /// Arranges a part as the states below its best cut, those above and the separator, and returns
  /// where the first two end.
  std::pair<State, State> split(State first, State end) {
    const std::span<State> part = std::span(states_).subspan(first, end - first);
    std::optional<Cut> best;
    for (std::size_t direction = 0; direction < projections_.size(); ++direction) {
      std::optional<Cut> cut = cut_across(direction, part);
      if (cut && (!best || cut->separator.size() < best->separator.size())) best = std::move(cut);
    }
    if (!best) return {first, first};
    const std::vector<std::int32_t>& values = projections_[best->direction];
    State below = first;
    State above = first;
    auto next = best->separator.begin();
    for (const State state : part) {
      if (next != best->separator.end() && *next == state) {
        ++next;
        continue;
      }
      states_[below] = spare_[above] = state;
      ++(values[state] > best->plane ? above : below);
    }
    std::ranges::copy(best->separator, std::copy(spare_.begin() + first, spare_.begin() + above,
                                                 states_.begin() + below));
    // Along the plane, so that the parts beside it meet runs of its ranks.
    const std::vector<std::int32_t>& along =
        projections_[best->direction + 1 == projections_.size() && best->direction > 0
                         ? best->direction - 1
                         : projections_.size() - 1];
    const State separator = below + above - first;
    std::sort(states_.begin() + separator, states_.begin() + end,
              [&](State a, State b) { return std::pair(along[a], a) < std::pair(along[b], b); });
    return {below, separator};
  }

  const Neighbours& neighbours_;
  const Projections& projections_;
  const ThreadPool& pool_;
  std::vector<State>& ranks_;
  /// By direction, the farthest that an edge goes.
  std::vector<std::int32_t> reaches_;
  std::vector<State> states_;
  std::vector<State> spare_;
};

}  // namespace

EliminationOrder dissect(const Neighbours& neighbours, const Projections& projections,
                         const ThreadPool& pool) {
  EliminationOrder order;
  Dissector(neighbours, projections, pool, order.ranks).order(0, neighbours.size(), order.fronts);
  order.finish();
  return order;
}

}  // namespace sojourn::exact
