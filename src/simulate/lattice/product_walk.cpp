#include "simulate/lattice/product_walk.hpp"

#include "core/rational_math.hpp"
#include "core/table.hpp"
#include "model/lattice/visited_set.hpp"
#include "simulate/lattice/guide.hpp"
#include "simulate/lattice/path_guide.hpp"
#include "simulate/lattice/product_kernel.hpp"

namespace sojourn::simulate {
namespace {

using Factor = Guide::LinearFactor;

// A step then multiplies a weight by at most 2^±28, so doubles hold it between rescalings.
constexpr double least_chance = 0x1p-28;
constexpr std::uint64_t steps_between_rescalings = 32;

/// What all the populations of a walk share.
struct ProductRules {
  ProductRules(const model::Lattice& walk, Kernel kernel)
      : rules(walk),
        guide(walk, Guide::Detail::boundary_layers),
        packing(walk),
        draw(product_kernel(kernel)) {}

  /// False if the walk does not suit.
  bool find_factors() {
    std::optional<std::vector<Factor>> linear = guide.linear_factors();
    if (!linear || !guide.knows_all_edges()) return false;
    factors = std::move(*linear);
    if (rules.self_avoiding()) {
      if (packing.words() > 1) return false;
      factors.insert(factors.begin(),
                     {path_guide.emplace(rules).factor(), {}, -std::int64_t{PathGuide::start}});
    }
    double bits = -std::log2(least_chance);
    for (const Factor& factor : factors) bits += factor.tables.bits;
    if (factors.empty() || bits > 99) return false;
    if (factors.size() % 2 == 1) {
      factors.push_back({{{0},
                          std::vector<const float*>(factors[0].tables.ratios.size(), ones.data()),
                          0,
                          [](std::uint32_t, std::size_t) { return 0.0; }},
                         {},
                         0});
    }
    return true;
  }

  const model::Lattice& rules;
  Guide guide;
  model::VisitedSet::Packing packing;
  ProductKernel draw;
  std::optional<PathGuide> path_guide{};
  /// An even number, with the path guide's first.
  std::vector<Factor> factors{};
  std::vector<float> ones = std::vector(limits::moves, 1.0F);
};

/// A population for SmcRun, in columns. Dead walkers and those that pad the columns step on with a
/// weight of 0.
class ProductPopulation {
 public:
  ProductPopulation(const ProductRules& shared, std::size_t size, Xoshiro& random)
      : shared_(shared),
        size_(size),
        alive_(size),
        weights_((size + padding - 1) / padding * padding),
        exponents_(size),
        moves_(weights_.size()),
        pairs_(shared.factors.size() / 2),
        paths_(shared.path_guide ? size : 0) {
    for (auto& word : stream_.state) std::ranges::generate(word, std::ref(random));
    list_moves();
    std::fill_n(weights_.begin(), size, 1.0);
    for (Pair& pair : pairs_) pair.readings.resize(weights_.size());
    const model::Lattice& rules = shared.rules;
    model::Point cell{};
    for (std::size_t i = 0; i < weights_.size(); ++i) {
      if (i < size) cell = rules.start().draw(rules.board(), random);
      place(i, cell);
    }
  }

  [[nodiscard]] ExtFloat weight(std::size_t i) const {
    return ExtFloat(weights_[i], exponents_[i]) * scale_;
  }
  static bool prepare(std::size_t /*before*/, std::size_t /*after*/) { return true; }

  std::uint64_t step(std::size_t stage, Xoshiro& /*random*/) {
    if (stage != stage_) propose_for(stage);
    shared_.draw(proposal_, stream_, weights_, moves_.data());
    const std::uint64_t stepped = alive_;
    for (Pair& pair : pairs_) move_readings(pair);
    if (shared_.path_guide) extend_paths();
    for (std::size_t i = 0; !chances_.empty() && i < size_; ++i)
      weights_[i] *= chances_[move_of(i)];
    scale_ = scale_ * common_factor_;
    if (++steps_ % steps_between_rescalings == 0) rescale();
    alive_ = count_alive();
    return stepped;
  }

  void find_shares(std::size_t stage, std::span<double> shares) {
    std::fill(shares.begin(), shares.end(), 0);
    for (std::size_t number = 0; number < shared_.factors.size(); ++number) {
      const GuideFactor& factor = shared_.factors[number].tables;
      for (std::size_t i = 0; i < size_; ++i)
        shares[i] += factor.log2_value(pairs_[number / 2].readings[i][number % 2], stage);
    }
    promises_.resize(size_);
    for (std::size_t i = 0; i < size_; ++i)
      promises_[i] = ExtFloat(weights_[i], exponents_[i]) * Guide::rough_power(shares[i]);
    find_shares_of(promises_, shares);
  }

  void reweigh(std::size_t i, double factor) { weights_[i] *= factor; }
  void copy(std::size_t from, std::size_t to) {
    alive_ += weights_[to] == 0 ? 1U : 0U;
    weights_[to] = weights_[from];
    exponents_[to] = exponents_[from];
    for (Pair& pair : pairs_) pair.readings[to] = pair.readings[from];
    if (!paths_.empty()) paths_[to] = paths_[from];
  }

  static constexpr bool looks_seldom = true;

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
      key_changes_.push_back(shared_.packing.shift(move.delta)[0]);
      for (std::size_t i = 0; i < pairs_.size(); ++i) {
        pairs_[i].changes.push_back(
            {static_cast<std::uint32_t>(model::dot(shared_.factors[2 * i].normal, move.delta)),
             static_cast<std::uint32_t>(
                 model::dot(shared_.factors[2 * i + 1].normal, move.delta))});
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
    for (std::size_t number = 0; number < shared_.factors.size(); ++number) {
      const Factor& factor = shared_.factors[number];
      pairs_[number / 2].readings[i][number % 2] =
          static_cast<std::uint32_t>(model::dot(factor.normal, cell) - factor.zero);
    }
    if (i >= paths_.size()) return;
    paths_[i].key = shared_.packing(cell)[0];
    paths_[i].visited.reset(shared_.packing);
    paths_[i].visited.insert(paths_[i].key);
  }

  void propose_for(std::size_t stage) {
    stage_ = stage;
    proposal_.pairs.clear();
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      const GuideFactor& one = shared_.factors[2 * i].tables;
      const GuideFactor& other = shared_.factors[2 * i + 1].tables;
      proposal_.pairs.push_back({{one.ratios[stage], other.ratios[stage]},
                                 {one.rows.data(), other.rows.data()},
                                 pairs_[i].readings.data()});
    }
    // No move is made much rarer than its chance, in case the guide is badly wrong; and none is
    // very rare at all, in case survival hangs on an unlikely one.
    const double even = 1 / static_cast<double>(shared_.rules.moves().size());
    proposal_.floors.clear();
    for (const float chance : proposal_.chances) {
      proposal_.floors.push_back(static_cast<float>(std::max(
          defensive_share(stage) * std::max(double{chance}, even), ProductProposal::least_floor)));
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

  void extend_paths() {
    for (std::size_t i = 0; i < size_; ++i) {
      if (weights_[i] == 0) continue;
      std::uint32_t& state = pairs_[0].readings[i][0];
      state = shared_.path_guide->next(state, move_of(i));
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

  /// Empty if they are equal, and so part of the common factor.
  std::vector<double> chances_;
  ExtFloat common_factor_;
  std::vector<std::uint64_t> key_changes_;
  std::optional<std::size_t> stage_;
  ProductProposal proposal_;
  std::vector<ExtFloat> promises_;
};

class ProductWalk final : public WeightedWalk {
 public:
  explicit ProductWalk(std::unique_ptr<const ProductRules> shared) : shared_(std::move(shared)) {}

  [[nodiscard]] const model::Model& model() const override { return shared_->rules; }
  [[nodiscard]] Traits traits() const override {
    const double cells =
        std::min(static_cast<double>(model().steps()), model().state_box().cells());
    return {.guided = true,
            .bytes_per_particle =
                128 +
                (shared_->path_guide ? 64 + model::VisitedSet::bytes(shared_->packing, cells) : 0),
            .product_form = true};
  }

  Sample walk(const PopulationPlan& plan, Xoshiro random, Progress& progress) override {
    ProductPopulation population(*shared_, plan.size, random);
    SmcRun run(plan, model().steps(), random, progress);
    run.walk(population);
    return run.finish();
  }

 private:
  std::unique_ptr<const ProductRules> shared_;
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

std::shared_ptr<WeightedWalk> product_walk(const model::Lattice& rules,
                                           const Execution& execution) {
  // On so few cells, a table of each cell's proposal is as fast.
  constexpr double few_cells = 1024;
  const bool suits =
      rules.self_avoiding() ? has_room(rules) : rules.reach(rules.steps()).cells() > few_cells;
  const auto is_rare = [](const model::WeightedMove& move) {
    return move.chance < ExtFloat(least_chance);
  };
  if (!suits || rules.steps() == 0 || rules.trap_density() != Rational() ||
      rules.kill() == Rational(1) || std::ranges::any_of(rules.moves(), is_rare))
    return nullptr;
  auto shared = std::make_unique<ProductRules>(rules, execution.kernel);
  return shared->find_factors() ? std::make_shared<ProductWalk>(std::move(shared)) : nullptr;
}

}  // namespace sojourn::simulate
