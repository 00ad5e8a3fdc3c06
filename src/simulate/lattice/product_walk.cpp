#include "simulate/lattice/product_walk.hpp"

#include "core/rational_math.hpp"
#include "core/table.hpp"
#include "model/lattice/visited_set.hpp"
#include "simulate/lattice/product_guide.hpp"
#include "simulate/lattice/product_kernel.hpp"

namespace sojourn::simulate {
namespace {

using Factor = Guide::LinearFactor;

/// A step multiplies a weight by at most 2^±28, so doubles hold it in between.
constexpr std::uint64_t steps_between_rescalings = 32;

/// What all the populations of a walk share.
struct ProductRules {
  const model::Lattice& rules;
  std::unique_ptr<const ProductGuide> guide;
  model::VisitedSet::Packing packing;
  ProductKernel draw;
};

/// Particles for SmcRun, in columns. Dead walkers and those that pad the columns step on with a
/// weight of 0.
class ProductParticles {
 public:
  ProductParticles(const ProductRules& shared, const PopulationPlan& plan, Random& random)
      : shared_(shared),
        factors_(shared.guide->factors()),
        size_(plan.size),
        alive_(size_),
        weights_((size_ + padding - 1) / padding * padding),
        exponents_(size_),
        moves_(weights_.size()),
        pairs_(factors_.size() / 2),
        paths_(shared.guide->path_guide() ? size_ : 0) {
    for (auto& word : stream_.state) std::ranges::generate(word, std::ref(random));
    list_moves();
    std::fill_n(weights_.begin(), size_, 1.0);
    for (Pair& pair : pairs_) pair.readings.resize(weights_.size());
    const model::Lattice& rules = shared.rules;
    model::Point cell{};
    for (std::size_t i = 0; i < weights_.size(); ++i) {
      if (i < size_) cell = rules.start().draw(rules.board(), random);
      place(i, cell);
    }
    // Looking around costs more than a few more deaths, but only where resampling replaces the
    // dead.
    if (!paths_.empty() && !plan.splits)
      surroundings_.emplace(weights_.size(), proposal_.chances.size());
  }

  [[nodiscard]] ExtFloat weight(std::size_t i) const {
    return ExtFloat(weights_[i], exponents_[i]) * scale_;
  }

  std::uint64_t step(std::uint64_t steps_left, Random& /*random*/) {
    if (Periods::bin_of(steps_left) != period_) propose_for(Periods::bin_of(steps_left));
    if (surroundings_) look_around();
    shared_.draw(proposal_, stream_, weights_, moves_.data());
    const std::uint64_t stepped = alive_;
    for (Pair& pair : pairs_) move_readings(pair);
    if (!paths_.empty()) extend_paths();
    for (std::size_t i = 0; !chances_.empty() && i < size_; ++i)
      weights_[i] *= chances_[move_of(i)];
    scale_ = scale_ * common_factor_;
    if (++steps_ % steps_between_rescalings == 0) rescale();
    alive_ = count_alive();
    return stepped;
  }

  void find_shares(std::uint64_t steps_left, std::span<double> shares) {
    const std::size_t period = Periods::bin_of(steps_left);
    std::vector<double> logs(size_);
    for (std::size_t number = 0; number < factors_.size(); ++number) {
      const GuideFactor& factor = factors_[number].tables;
      for (std::size_t i = 0; i < size_; ++i)
        logs[i] += factor.log2_value(pairs_[number / 2].readings[i][number % 2], period);
    }
    find_shares_by([&](std::size_t i) { return ExtFloat(weights_[i], exponents_[i]); },
                   [&](std::size_t i) { return Guide::rough_power(logs[i]); }, shares);
  }

  void reweigh(std::size_t i, double factor) { weights_[i] *= factor; }
  void copy(std::size_t from, std::size_t to) {
    alive_ += weights_[to] == 0 ? 1U : 0U;
    weights_[to] = weights_[from];
    exponents_[to] = exponents_[from];
    for (Pair& pair : pairs_) pair.readings[to] = pair.readings[from];
    if (!paths_.empty()) paths_[to] = paths_[from];
  }

 private:
  static constexpr std::size_t padding = ProductProposal::walkers_per_draw;

  struct Pair {
    std::vector<ReadingPair> readings;
    /// By move, modulo 2^32.
    std::vector<ReadingPair> changes;
  };

  struct Path {
    std::uint64_t key = 0;
    model::VisitedSet visited;
  };

  /// One more factor, with a row for each walker: 0 for the moves onto its path, and otherwise 1.
  struct Surroundings {
    Surroundings(std::size_t walkers, std::size_t pitch) : open(walkers * pitch) {
      for (std::uint32_t i = 0; i < walkers; ++i) {
        rows.push_back(static_cast<std::uint32_t>(i * pitch));
        readings.push_back({i, 0});
      }
    }
    [[nodiscard]] ProductProposal::Pair pair() const {
      return {{open.data(), flat_ratios.data()}, {rows.data(), rows.data()}, readings.data()};
    }

    std::vector<float> open;
    std::vector<std::uint32_t> rows;
    std::vector<ReadingPair> readings;
  };

  [[nodiscard]] std::size_t move_of(std::size_t i) const {
    return static_cast<std::size_t>(moves_[i]);
  }

  /// The tables by move reach the one after the padding, which goes nowhere.
  void list_moves() {
    const model::Lattice& rules = shared_.rules;
    const std::size_t pitch = padded_moves(rules.moves().size());
    for (const model::WeightedMove& move : rules.moves()) {
      chances_.push_back(move.chance.to_double());
      proposal_.chances.push_back(static_cast<float>(chances_.back()));
      key_changes_.push_back(shared_.packing.shift(move.delta));
      for (std::size_t i = 0; i < pairs_.size(); ++i) {
        pairs_[i].changes.push_back(
            {static_cast<std::uint32_t>(model::dot(factors_[2 * i].normal, move.delta)),
             static_cast<std::uint32_t>(model::dot(factors_[2 * i + 1].normal, move.delta))});
      }
    }
    common_factor_ = to_ext_float(Rational(1) - rules.kill());
    if (std::ranges::count(chances_, chances_[0]) == std::ssize(chances_)) {
      common_factor_ = common_factor_ * ExtFloat(chances_[0]);
      chances_.clear();
    } else {
      chances_.resize(pitch + 1);
    }
    proposal_.chances.resize(pitch);
    for (Pair& pair : pairs_) pair.changes.resize(pitch + 1);
  }

  void place(std::size_t i, const model::Point& cell) {
    for (std::size_t number = 0; number < factors_.size(); ++number) {
      const Factor& factor = factors_[number];
      pairs_[number / 2].readings[i][number % 2] =
          static_cast<std::uint32_t>(model::dot(factor.normal, cell) - factor.zero);
    }
    if (i >= paths_.size()) return;
    paths_[i].key = shared_.packing.key(cell);
    paths_[i].visited.reset(shared_.packing);
    paths_[i].visited.insert(paths_[i].key);
  }

  void propose_for(std::size_t period) {
    period_ = period;
    proposal_.pairs.clear();
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      const GuideFactor& one = factors_[2 * i].tables;
      const GuideFactor& other = factors_[2 * i + 1].tables;
      proposal_.pairs.push_back({{one.ratios[period], other.ratios[period]},
                                 {one.rows.data(), other.rows.data()},
                                 pairs_[i].readings.data()});
    }
    if (surroundings_) proposal_.pairs.push_back(surroundings_->pair());
    // No move is made much rarer than its chance, in case the guide is badly wrong; and none is
    // very rare at all, in case survival hangs on an unlikely one.
    const double even = 1 / static_cast<double>(shared_.rules.moves().size());
    proposal_.floors.clear();
    for (const float chance : proposal_.chances) {
      proposal_.floors.push_back(static_cast<float>(
          std::max(defensive_share(Periods::last_in(period)) * std::max(double{chance}, even),
                   ProductProposal::least_floor)));
    }
  }

  void move_readings(Pair& pair) const {
    ReadingPair* const readings = pair.readings.data();
    const ReadingPair* const changes = pair.changes.data();
    const std::int32_t* const moves = moves_.data();
    const std::size_t size = moves_.size();
#pragma GCC unroll 4
    for (std::size_t i = 0; i < size; ++i) {
      const ReadingPair change = changes[moves[i]];
      readings[i] = {readings[i][0] + change[0], readings[i][1] + change[1]};
    }
  }

  void look_around() {
    const std::size_t pitch = proposal_.chances.size();
    for (std::size_t i = 0; i < size_; ++i) {
      for (std::size_t move = 0; weights_[i] > 0 && move < key_changes_.size(); ++move)
        surroundings_->open[i * pitch + move] =
            paths_[i].visited.contains(paths_[i].key + key_changes_[move]) ? 0 : 1;
    }
  }

  void extend_paths() {
    const PathGuide& path_guide = *shared_.guide->path_guide();
    for (std::size_t i = 0; i < size_; ++i) {
      if (weights_[i] == 0) continue;
      std::uint32_t& state = pairs_[0].readings[i][0];
      state = path_guide.next(state, move_of(i));
      if (!paths_[i].visited.insert(paths_[i].key += key_changes_[move_of(i)])) weights_[i] = 0;
    }
  }

  [[nodiscard]] std::uint64_t count_alive() const {
    std::uint64_t alive = 0;
    for (const double weight : weights_) alive += (0 - std::bit_cast<std::uint64_t>(weight)) >> 63U;
    return alive;
  }

  void rescale() {
    for (std::size_t i = 0; i < size_; ++i) {
      const ExtFloat whole(weights_[i], exponents_[i]);
      weights_[i] = whole.mantissa();
      exponents_[i] = whole.exponent();
    }
  }

  LaneStream stream_{};
  const ProductRules& shared_;
  const std::vector<Factor>& factors_;
  std::size_t size_;
  std::uint64_t alive_;
  std::uint64_t steps_ = 0;
  /// A walker's weight is its entry, times 2 to its exponent, times the scale.
  std::vector<double> weights_;
  std::vector<std::int64_t> exponents_;
  ExtFloat scale_{1};
  Table<std::int32_t> moves_;
  std::vector<Pair> pairs_;
  std::vector<Path> paths_;
  std::optional<Surroundings> surroundings_;

  /// Empty if they are equal, and so part of the common factor.
  std::vector<double> chances_;
  ExtFloat common_factor_;
  std::vector<std::uint64_t> key_changes_;
  std::optional<std::size_t> period_;
  ProductProposal proposal_;
};

/// A self-avoiding walker that is short of room is often hemmed in by old cells, and does better to
/// look at them before it draws.
bool has_room(const model::Lattice& rules) {
  for (std::size_t axis = 0; axis < rules.axes(); ++axis) {
    if (rules.board().wraps(axis)) return false;
  }
  const auto steps = static_cast<double>(rules.steps());
  return rules.state_box().cells() >= steps * steps;
}

}  // namespace

std::optional<ParticleSampler> product_particles(const model::Lattice& rules,
                                                 const Execution& execution) {
  const model::VisitedSet::Packing packing(rules);
  const bool suits = !rules.self_avoiding() || (has_room(rules) && packing.words() == 1);
  auto guide = suits && rules.kill() != Rational(1) ? ProductGuide::of(rules, execution) : nullptr;
  if (!guide) return std::nullopt;
  const auto shared = std::make_shared<const ProductRules>(
      ProductRules{rules, std::move(guide), packing, product_kernel(execution.kernel)});
  return ParticleSampler{
      [shared](const PopulationPlan& plan, Random random, Progress& progress) {
        return SmcRun(plan, random, progress).walk(ProductParticles(*shared, plan, random));
      },
      64 + rules.bytes_per_walker(), true};
}

}  // namespace sojourn::simulate
