#include <atomic>
#include <cstring>

#include "core/resources.hpp"
#include "core/table.hpp"
#include "simulate/weighted/particles.hpp"

namespace sojourn::simulate {
namespace {

/// A transition is drawn by a whole number from 1 to this.
constexpr std::int32_t outcomes = 1 << 30;

/// For each row of the guide and each state, the limits that divide the outcomes among the state's
/// transitions: the number u takes the jth if limits[j] <= u < limits[j + 1]. The first limit is 1,
/// and each transition has at least one outcome, so its chance of being drawn is positive and known
/// exactly under any guide. A number past the last limit ends the particle. The start counts as one
/// more state.
class Proposals {
 public:
  Proposals(std::shared_ptr<const LearnedGuide> learned, std::uint64_t steps,
            const Execution& execution)
      : guide(std::move(learned)), horizon(steps) {
    const double mean = static_cast<double>(graph.edges.size()) / graph.size();
    pitch = mean <= 4 ? 4 : mean <= 8 ? 8 : 16;
    for (State state = 0; state <= graph.size(); ++state)
      firsts.push_back(firsts.back() + 1 + std::max(pitch, edges_of(state).size()));
    const double entries =
        static_cast<double>(guide->rows.size()) * static_cast<double>(firsts.back());
    if (entries * sizeof(std::int32_t) <=
        std::min(1e9, static_cast<double>(memory_limit(execution)) / 4))
      known.resize(guide->rows.size() * firsts.back());
  }

  struct Scratch {
    std::vector<ExtFloat> terms;
    std::vector<double> by_chance;
    std::vector<double> by_guide;
    std::vector<std::int32_t> limits;
    /// The row and the state that the limits are for.
    std::pair<std::size_t, State> held{0, Regions::goal};
  };

  /// For limits that are not known yet. One thread claims their place in the table.
  [[gnu::noinline]] const std::int32_t* work_out(std::size_t row, State state,
                                                 Scratch& scratch) const {
    if (std::exchange(scratch.held, {row, state}) != std::pair{row, state})
      divide(row, state, scratch);
    if (known.empty()) return scratch.limits.data();
    std::int32_t* const place = &known[row * firsts.back() + firsts[state]];
    if (std::int32_t blank = 0; std::atomic_ref(*place).compare_exchange_strong(blank, -1)) {
      std::copy(scratch.limits.begin() + 1, scratch.limits.end(), place + 1);
      std::atomic_ref(*place).store(1, std::memory_order_release);
    }
    return scratch.limits.data();
  }

  /// As DrawChances.
  void find_chances(State state, std::uint64_t steps_left, std::vector<double>& chances,
                    Scratch& scratch) const {
    chances.assign(edges_of(state).size(), 1);
    if (state == graph.size() && chances.size() == 1) return;
    divide(guide->row_for(steps_left), state, scratch);
    for (std::size_t j = 0; j < chances.size(); ++j)
      chances[j] = static_cast<double>(scratch.limits[j + 1] - scratch.limits[j]) / outcomes;
  }

  std::shared_ptr<const LearnedGuide> guide;
  const model::Graph<ExtFloat>& graph = guide->regions.graph;
  std::uint64_t horizon;
  /// A state has at least so many limits after the first; the last is repeated.
  std::size_t pitch = 0;
  /// By state, where its limits begin in a row.
  std::vector<std::size_t> firsts{0};
  /// As far as particles have needed them. Empty if they would not fit.
  mutable Table<std::int32_t> known;

 private:
  [[nodiscard]] std::span<const Edge> edges_of(State state) const {
    return state < graph.size() ? graph[state] : guide->regions.starts;
  }

  /// By chance times value, but with a defensive share that ignores the guide.
  void divide(std::size_t row, State state, Scratch& scratch) const {
    const std::span<const Edge> edges = edges_of(state);
    scratch.terms.clear();
    for (const Edge& edge : edges) scratch.terms.push_back(edge.chance);
    find_proportions(scratch.terms, scratch.by_chance);
    for (std::size_t j = 0; j < edges.size(); ++j)
      scratch.terms[j] = edges[j].chance * value_in(guide->rows[row].values, edges[j].target);
    const std::uint64_t steps_left = guide->rows[row].steps_left;
    double defensive = guide->is_flat
                           ? defensive_share(steps_left)
                           : LearnedGuide::defensive_share(
                                 std::max(horizon, steps_left + 1) - steps_left, horizon);
    if (state == graph.size()) defensive = guide->is_flat ? 0.2 : 0.01;
    // Where the guide sees no way on, half of the particles go on all the same.
    if (!find_proportions(scratch.terms, scratch.by_guide)) defensive = 0.5;
    // Without a guide, survival may hang on a move that its chance would seldom draw.
    const auto count = static_cast<double>(edges.size());
    if (guide->is_flat && count > 0 && std::ranges::min(scratch.by_chance) * count < 0.1)
      std::ranges::fill(scratch.by_chance, 1 / count);

    scratch.limits.assign(1, 1);
    double sum = 0;
    for (std::size_t j = 0; j < edges.size(); ++j) {
      sum += (1 - defensive) * scratch.by_guide[j] + defensive * scratch.by_chance[j];
      scratch.limits.push_back(static_cast<std::int32_t>(std::min(sum, 1.0) * (outcomes - count) +
                                                         static_cast<double>(j) + 2.5));
    }
    scratch.limits.resize(firsts[state + 1] - firsts[state], std::int32_t{scratch.limits.back()});
  }
};

/// How many of these limits are at most the number.
template <std::size_t count>
std::size_t count_up_to(const std::int32_t* limits, std::int32_t number) {
  using Four [[gnu::vector_size(16)]] = std::int32_t;
  Four above{};
  for (std::size_t i = 0; i < count; i += 4) {
    Four some;
    std::memcpy(&some, limits + i, sizeof(some));
    above += some > number;  // -1 for true
  }
  above += __builtin_shufflevector(above, above, 2, 3, 0, 1);
  above += __builtin_shufflevector(above, above, 1, 0, 3, 2);
  return static_cast<std::uint32_t>(std::int32_t{count} + above[0]);
}

class TableParticles {
 public:
  TableParticles(const Proposals& proposals, const PopulationPlan& plan, Random& random)
      : proposals_(proposals),
        guide_(*proposals.guide),
        states_(plan.size, proposals.graph.size()),
        weights_(plan.size),
        words_((plan.size + 1) / 2) {
    if (guide_.regions.starts.size() == 1) {
      std::ranges::fill(states_, guide_.regions.starts.front().target);
    } else {
      step_all<0>(guide_.row_for(plan.horizon), random);
    }
  }

  [[nodiscard]] ExtFloat weight(std::size_t i) const {
    return guide_.for_survival || states_[i] == Regions::goal ? carried(i) : ExtFloat();
  }

  std::uint64_t step(std::uint64_t steps_left, Random& random) {
    // A step multiplies a weight by at most 2^30, and resampling by less than 2^7.
    for (std::size_t i = 0; steps_left % 24 == 0 && i < weights_.size(); ++i)
      weights_[i] = {carried(i).mantissa(), carried(i).exponent()};
    const auto all = proposals_.pitch == 4   ? &TableParticles::step_all<4>
                     : proposals_.pitch == 8 ? &TableParticles::step_all<8>
                                             : &TableParticles::step_all<16>;
    return (this->*all)(guide_.row_for(steps_left), random);
  }

  void find_shares(std::uint64_t steps_left, std::span<double> shares) const {
    const std::span<const Importance> values = guide_.rows[guide_.row_for(steps_left)].values;
    find_shares_by([&](std::size_t i) { return carried(i); },
                   [&](std::size_t i) { return value_in(values, states_[i]); }, shares);
  }
  void reweigh(std::size_t i, double factor) { weights_[i].factor *= factor; }
  void copy(std::size_t from, std::size_t to) {
    states_[to] = states_[from];
    weights_[to] = weights_[from];
  }

 private:
  struct Weight {
    double factor = 1;
    std::int64_t exponent = 0;
  };

  /// A transition, and how many outcomes stand for it.
  struct Choice {
    const Edge* edge = nullptr;
    std::int32_t outcomes = 0;
  };

  [[nodiscard]] ExtFloat carried(std::size_t i) const {
    return ExtFloat(weights_[i].factor, weights_[i].exponent);
  }

  /// `pitch` is that of the proposals, or 0 for the start.
  template <std::size_t pitch>
  std::uint64_t step_all(std::size_t row, Random& stream) {
    Random random = stream;
    for (std::uint64_t& word : words_) word = random() & 0x3FFF'FFFF'3FFF'FFFF;
    stream = random;
    // Local copies stay in registers.
    const char* const numbers = reinterpret_cast<const char*>(words_.data());
    const std::size_t* const firsts = proposals_.firsts.data();
    std::int32_t* const known =
        proposals_.known.empty() ? nullptr : &proposals_.known[row * proposals_.firsts.back()];
    const std::int32_t* const next_known =
        known - (known != nullptr && row > 0 ? proposals_.firsts.back() : 0);
    const Edge* const edges =
        pitch == 0 ? guide_.regions.starts.data() : proposals_.graph.edges.data();
    const std::size_t* const ends = proposals_.graph.ends.data();
    State* const states = states_.data();
    Choice* const choices = choices_.data();
    const std::size_t size = states_.size();
    std::uint64_t idle = 0;
    // Two short loops overlap more particles than one long one.
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t state = states[i];
      if (state == Regions::goal) [[unlikely]] {
        choices[i] = {&stay_, outcomes};
        ++idle;
        continue;
      }
      const std::size_t first = firsts[state];
      const std::int32_t* const limits =
          known != nullptr && std::atomic_ref(known[first]).load(std::memory_order_acquire) == 1
              ? known + first
              : proposals_.work_out(row, states[i], scratch_);
      std::int32_t drawn = 0;
      std::memcpy(&drawn, numbers + i * sizeof(drawn), sizeof(drawn));
      std::size_t j = count_up_to<pitch>(limits + 1, ++drawn);
      if (j == pitch) [[unlikely]] {
        const std::int32_t* const end = limits + (firsts[state + 1] - first);
        j = static_cast<std::size_t>(std::upper_bound(limits + 1, end, drawn) - limits - 1);
        if (limits + j + 1 == end) {
          choices[i] = {&end_, outcomes};
          continue;
        }
      }
      choices[i] = {&edges[(pitch == 0 ? 0 : ends[state]) + j], limits[j + 1] - limits[j]};
    }
    Weight* const weights = weights_.data();
    for (std::size_t i = 0; i < size; ++i) {
      const Edge& edge = *choices[i].edge;
      weights[i].factor *= edge.chance.mantissa() * outcomes / choices[i].outcomes;
      weights[i].exponent += edge.chance.exponent();
      states[i] = edge.target;
      if (is_large_) __builtin_prefetch(next_known + firsts[edge.target]);
    }
    return size - idle;
  }

  /// Nothing moves on from the goal, so particles that end in the wrong way go there too.
  const Edge stay_{Regions::goal, ExtFloat(1)};
  const Edge end_{Regions::goal, ExtFloat()};
  const Proposals& proposals_;
  const LearnedGuide& guide_;
  std::vector<State> states_;
  std::vector<Weight> weights_;
  std::vector<Choice> choices_{states_.size()};
  bool is_large_ = proposals_.known.size() > 1U << 16U;
  /// Two random numbers in each.
  std::vector<std::uint64_t> words_;
  Proposals::Scratch scratch_;
};

}  // namespace

ParticleSampler table_particles(std::shared_ptr<const LearnedGuide> guide, std::uint64_t horizon,
                                const Execution& execution) {
  const auto proposals = std::make_shared<const Proposals>(std::move(guide), horizon, execution);
  const bool guided = !proposals->guide->is_flat;
  return {
      .walk =
          [proposals](const PopulationPlan& plan, Random random, Progress& progress) {
            return SmcRun(plan, random, progress).walk(TableParticles(*proposals, plan, random));
          },
      .bytes_per_particle = 96,
      .guided = guided,
      .learned_guide = guided ? proposals->guide->hash() : 0,
      .bound =
          [proposals](const model::Question& question, auto&&... rest) {
            const DrawChances chances = [&, scratch =
                                                Proposals::Scratch()](auto&&... arguments) mutable {
              proposals->find_chances(arguments..., scratch);
            };
            return WeightBounds::find(*proposals->guide, chances, question, rest...);
          }};
}

}  // namespace sojourn::simulate
