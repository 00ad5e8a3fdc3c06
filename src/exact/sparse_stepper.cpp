#include "exact/sparse_stepper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/huge_pages.hpp"
#include "core/rational_math.hpp"
#include "core/resources.hpp"
#include "exact/integer_vector.hpp"
#include "exact/rounding.hpp"
#include "exact/row_kernels.hpp"
#include "model/state_space.hpp"

namespace sojourn::exact {
namespace {

using model::Graph;
using model::State;
using model::StateSpace;

constexpr std::string_view advice = "use fewer states, or more memory";

/// Where a matrix has its entries, in sliced ELLPACK form (Kreutzer and others 2014). A slice is
/// `lanes` rows of about one length, interleaved and padded with zeros. Their sums are independent,
/// so the processor overlaps their loads, and no branch depends on the length of a single row.
struct Pattern {
  static constexpr std::size_t lanes = 8;
  /// How many entries ahead the matrix, and the values that it multiplies, are prefetched.
  static constexpr std::size_t ahead = 256;
  static constexpr std::size_t values_ahead = 64;

  /// Each state's row, which is also its index in a vector.
  HugeTable<State> rows;
  /// By slice.
  std::vector<std::size_t> ends{0};
  /// By entry: the index that it multiplies. `ahead` zeros follow, here and in the weights.
  HugeTable<State> sources;
  State longest = 0;
  /// Whether many entries lie so far from the diagonal that their values miss the cache.
  bool scattered = false;

  [[nodiscard]] std::size_t slices() const { return ends.size() - 1; }
};

/// A total is summed in blocks of this many.
constexpr std::size_t block = 4096;

template <typename Number>
class SparseVector final : public StateVector<Number> {
 public:
  SparseVector(const Pattern& pattern, std::shared_ptr<const HugeTable<Number>> weights,
               HugeTable<Number> start, Number unit, const ThreadPool& pool)
      : pattern_(pattern),
        weights_(std::move(weights)),
        pool_(pool),
        now_(std::move(start)),
        next_(now_.size()),
        unit_(std::move(unit)) {}

  void advance(std::uint64_t steps, Progress& progress) override {
    // Fewer entries do not pay for waking another thread.
    const std::size_t tasks = std::min(pattern_.slices(), pattern_.sources.size() / 32'768 + 1);
    for (; steps > 0; --steps) {
      pool_.for_each(tasks, [&](std::uint64_t begin, std::uint64_t end, unsigned) {
        const std::size_t first = begin * pattern_.slices() / tasks;
        const std::size_t last = end * pattern_.slices() / tasks;
        pattern_.scattered ? multiply<true>(first, last) : multiply<false>(first, last);
      });
      std::swap(now_, next_);
      progress.advance(static_cast<double>(now_.size()));
    }
  }

  [[nodiscard]] Number at(std::size_t index) const override { return now_[index]; }
  [[nodiscard]] Number unit() const override { return unit_; }

  [[nodiscard]] Number total() const override {
    Number sum{};
    for (std::size_t first = 0; first < now_.size(); first += block)
      sum +=
          sum_plainly<Number>(std::span(now_).subspan(first, std::min(block, now_.size() - first)));
    return sum;
  }

  std::uint64_t rewrite(const std::function<std::uint64_t(std::span<Number>)>& change) override {
    return change(now_);
  }

 private:
  template <bool scattered>
  void multiply(std::size_t first, std::size_t end) {
    const Number* const now = now_.data();
    const Number* const weights = weights_->data();
    const State* const sources = pattern_.sources.data();
    for (std::size_t slice = first; slice < end; ++slice) {
      std::array<Number, Pattern::lanes> sums{};
      for (std::size_t at = pattern_.ends[slice]; at < pattern_.ends[slice + 1];
           at += Pattern::lanes) {
        __builtin_prefetch(weights + at + Pattern::ahead);
        __builtin_prefetch(sources + at + Pattern::ahead);
        for (std::size_t lane = 0; lane < Pattern::lanes; ++lane) {
          if constexpr (scattered)
            __builtin_prefetch(now + sources[at + lane + Pattern::values_ahead]);
          sums[lane] += weights[at + lane] * now[sources[at + lane]];
        }
      }
      std::ranges::move(sums, &next_[slice * Pattern::lanes]);
    }
  }

  const Pattern& pattern_;
  std::shared_ptr<const HugeTable<Number>> weights_;
  const ThreadPool& pool_;
  HugeTable<Number> now_;
  HugeTable<Number> next_;
  Number unit_;
};

class SparseStepper final : public IntegerStepper {
 public:
  SparseStepper(const model::Generator& model, Direction direction, const Execution& execution,
                double other_bytes)
      : backward_(direction == Direction::backward),
        states_(StateSpace::within_memory(model, search_for(model, direction), 64, 28, execution,
                                          "the exact answer", advice)),
        execution_(execution),
        other_bytes_(other_bytes),
        pool_(execution) {
    require_vectors(sizeof(double));
    const Graph<double> graph = states_.graph<ExtFloat>([&](ExtFloat chance) {
      least_factor_ = std::min(least_factor_, chance);
      return chance.to_double();
    });
    for (State state = 0; !backward_ && state < states_.starts(); ++state)
      least_factor_ = std::min(least_factor_, states_.start_weight(state));
    lay_out(graph);
    doubles_ = weights_of<double>(graph);
  }

  [[nodiscard]] double size() const override { return states_.size(); }
  [[nodiscard]] double updates() const override {
    return size() * static_cast<double>(states_.model().steps());
  }

  void for_each_state(States which, const Visit& visit) const override {
    for (State state = 0;
         state < (which == States::all ? states_.size() : states_.first_unexplored()); ++state)
      visit(states_.point(state), pattern_.rows[state]);
  }

  [[nodiscard]] double error_bound(double more) const override {
    // Along any path, a step adds the chance's own roundings, a product and its row's additions.
    const double per_step = states_.model().roundings() + 1 + pattern_.longest;
    const double of_total = std::min(size(), double{block}) / sum_lanes + 5 + size() / block;
    return rounding_bound(static_cast<double>(states_.model().steps()) * per_step + of_total + 5 +
                          states_.model().start_chances().roundings() + more);
  }

  void require_vectors(double bytes_per_value) const override {
    require_room(bytes_per_value, std::min<double>(bytes_per_value, sizeof(ExtFloat)));
  }

  [[nodiscard]] IntegerVector in_integers() const override {
    constexpr double bytes_per_fraction = 200;
    require_room(0, bytes_per_fraction);
    mpz_class per_step = 1;
    Graph<Rational> exact = states_.graph<Rational>();
    for (const auto& edge : exact.edges) {
      if (edge.target >= exact.size() ||
          mpz_divisible_p(per_step.get_mpz_t(), RationalAccess::get(edge.chance).get_den_mpz_t()) !=
              0)
        continue;
      include_denominator(per_step, edge.chance);
      check_stop(execution_);
      require_room(0, bytes_per_fraction + bit_length(per_step) / 8);
    }
    mpz_class unit = 1;
    for (State state = 0; state < states_.starts(); ++state)
      include_denominator(unit, states_.start_chance(state));
    return {
        make_vector(
            weights_of<mpz_class>(
                exact, [&](const Rational& chance) { return numerator_over(chance, per_step); }),
            unit, [&](State state) { return numerator_over(states_.start_chance(state), unit); }),
        per_step, states_.starts()};
  }

 private:
  void require_room(double bytes_per_value, double bytes_per_weight) const {
    // The weights are held twice while they are laid out.
    require_memory(
        size() * (48 + 2 * bytes_per_value) +
            static_cast<double>(states_.transitions()) * (12 + 2 * bytes_per_weight) + other_bytes_,
        execution_, fmt::format("the exact answer, with {:.3g} states within reach,", size()),
        advice);
  }

  /// Calls visit(row's state, column's state, chance) for each entry. Forward, a row gathers what
  /// flows into its state.
  template <typename Chance, typename Call>
  void for_each_entry(const Graph<Chance>& graph, Call visit) const {
    for (State state = 0; state < graph.size(); ++state) {
      for (const auto& [target, chance] : graph[state]) {
        if (target < graph.size())
          visit(backward_ ? state : target, backward_ ? target : state, chance);
      }
    }
  }

  /// The same with the entry's position in place of the row.
  template <typename Chance, typename Call>
  void for_each_position(const Graph<Chance>& graph, Call visit) const {
    HugeTable<std::size_t> next;
    next.reserve(graph.size());
    for (const State row : pattern_.rows)
      next.push_back(pattern_.ends[row / Pattern::lanes] + row % Pattern::lanes);
    for_each_entry(graph, [&](State row, State column, const Chance& chance) {
      visit(std::exchange(next[row], next[row] + Pattern::lanes), column, chance);
    });
  }

  void lay_out(const Graph<double>& graph) {
    HugeTable<State> lengths(graph.size());
    constexpr State near = 1U << 15U;
    std::size_t far = 0;
    for_each_entry(graph, [&](State row, State column, double) {
      ++lengths[row];
      far += std::max(row, column) - std::min(row, column) > near ? 1U : 0U;
    });
    pattern_.scattered = far > graph.edges.size() / 2;
    // Short rows are sorted by length only among their neighbours, which keeps nearby states near.
    // Long ones go together, or each would pad a slice of its own.
    constexpr State long_row = 64;
    constexpr std::ptrdiff_t neighbourhood = 512;
    std::vector<State> order(graph.size());
    std::iota(order.begin(), order.end(), 0);
    const auto by_length = [&](State left, State right) { return lengths[left] > lengths[right]; };
    auto first = std::stable_partition(order.begin(), order.end(),
                                       [&](State state) { return lengths[state] > long_row; });
    std::stable_sort(order.begin(), first, by_length);
    while (first != order.end()) {
      const auto from = std::exchange(
          first, first + std::min(neighbourhood - (first - order.begin()) % neighbourhood,
                                  order.end() - first));
      std::stable_sort(from, first, by_length);
    }
    pattern_.rows.resize(graph.size());
    for (State row = 0; row < graph.size(); ++row) {
      pattern_.rows[order[row]] = row;
      pattern_.longest = std::max(pattern_.longest, lengths[order[row]]);
      if (row % Pattern::lanes == 0) pattern_.ends.push_back(0);
      pattern_.ends.back() =
          std::max(pattern_.ends.back(),
                   pattern_.ends[row / Pattern::lanes] + Pattern::lanes * lengths[order[row]]);
    }
    pattern_.sources = HugeTable<State>(pattern_.ends.back() + Pattern::ahead);
    for_each_position(graph, [&](std::size_t at, State column, double) {
      pattern_.sources[at] = pattern_.rows[column];
    });
  }

  template <typename Number, typename Chance = Number, typename Convert = std::identity>
  [[nodiscard]] std::shared_ptr<const HugeTable<Number>> weights_of(const Graph<Chance>& graph,
                                                                    Convert convert = {}) const {
    HugeTable<Number> weights(pattern_.sources.size());
    for_each_position(
        graph, [&](std::size_t at, State, const Chance& chance) { weights[at] = convert(chance); });
    return std::make_shared<const HugeTable<Number>>(std::move(weights));
  }

  template <typename Number, typename Start>
  [[nodiscard]] std::unique_ptr<StateVector<Number>> make_vector(
      std::shared_ptr<const HugeTable<Number>> weights, const Number& unit,
      Start start_value) const {
    HugeTable<Number> start(pattern_.slices() * Pattern::lanes);
    for (State state = 0; state < states_.starts(); ++state)
      start[pattern_.rows[state]] = backward_ ? unit : start_value(state);
    return std::make_unique<SparseVector<Number>>(pattern_, std::move(weights), std::move(start),
                                                  unit, pool_);
  }

  [[nodiscard]] ExtFloat unit() const {
    return backward_ ? ExtFloat(1) : states_.total_start_weight();
  }

  [[nodiscard]] std::optional<ScaledVector> in_doubles() const override {
    if (!ScaledVector::suits(least_factor_)) return std::nullopt;
    return ScaledVector(
        make_vector(doubles_, unit().to_double(),
                    [&](State state) { return states_.start_weight(state).to_double(); }),
        least_factor_);
  }

  [[nodiscard]] std::unique_ptr<StateVector<ExtFloat>> in_ext_floats() const override {
    return make_vector(weights_of<ExtFloat>(states_.graph<ExtFloat>()), unit(),
                       [&](State state) { return states_.start_weight(state); });
  }

  bool backward_;
  StateSpace states_;
  const Execution& execution_;
  double other_bytes_;
  ThreadPool pool_;
  ExtFloat least_factor_{1};
  Pattern pattern_;
  std::shared_ptr<const HugeTable<double>> doubles_;
};

}  // namespace

std::unique_ptr<IntegerStepper> sparse_stepper(const model::Generator& model, Direction direction,
                                               const Execution& execution, double other_bytes) {
  return std::make_unique<SparseStepper>(model, direction, execution, other_bytes);
}

}  // namespace sojourn::exact
