#include "simulate/learned/axis_tables.hpp"

#include <cmath>

#include "core/progress.hpp"
#include "core/rational_math.hpp"
#include "core/resources.hpp"

namespace sojourn::simulate {
namespace {

constexpr std::uint32_t fatal = ~std::uint32_t{0};

/// The backward pass along one axis.
class AxisPass {
 public:
  AxisPass(const model::Lattice& rules, std::size_t axis) : rules_(rules), axis_(axis) {
    for (std::size_t move = 0; move < rules.moves().size(); ++move) {
      const model::Point& delta = rules.moves()[move].delta;
      const bool is_mine = delta[axis] != 0 || (axis == 0 && delta == model::Point{});
      if (is_mine) moves_.push_back(move);
      if (!is_mine) others_ += rules.moves()[move].chance;
    }
    const model::Range bounds = rules.board().bounds()[axis];
    const model::Range reach = rules.reach(rules.steps())[axis];
    const model::Range past = reach.grown(rules.stride()[axis]);
    can_kill_ = (past.low < bounds.low && rules.board().low_side(axis) == Side::absorb) ||
                (past.high > bounds.high && rules.board().high_side(axis) == Side::absorb);
    range_ = can_kill_ ? reach : model::Range{reach.low, reach.low};
  }

  [[nodiscard]] std::size_t places() const { return static_cast<std::size_t>(range_.size()); }
  [[nodiscard]] std::size_t moves() const { return moves_.size(); }
  [[nodiscard]] bool has_all_moves() const { return others_.is_zero(); }
  /// Places beyond the reach are never needed in time, so any will stand for them.
  [[nodiscard]] std::uint32_t place_of(std::int64_t x) const {
    return static_cast<std::uint32_t>(std::clamp(x, range_.low, range_.high) - range_.low);
  }

  void begin() {
    const ExtFloat spared = to_ext_float(Rational(1) - rules_.kill());
    for (const std::size_t move : moves_)
      table.chances.push_back(rules_.moves()[move].chance * spared);
    for (std::int64_t x = range_.low; x <= range_.high; ++x) {
      for (const std::size_t move : moves_) {
        model::Position walker{rules_.start().box().cell(0)};
        walker.cell[axis_] = x;
        const bool dies = can_kill_ && rules_.attempt(walker, move).kind == model::Landing::fatal;
        table.targets.push_back(dies ? fatal : place_of(walker.cell[axis_]));
      }
    }
    table.shares.reserve(table.targets.size() * rules_.steps());
    values.assign(places(), ExtFloat(1));
  }

  /// Adds a step. A place's *ratio* is its new value over its old one; it is at most 1.
  void step() {
    std::swap(values, before_);
    values.resize(places());
    least_ratio = 1;
    most_ratio = 0;
    for (std::size_t place = 0, at = 0; place < places(); ++place) {
      ExtFloat ratio = others_;
      for (const std::size_t move : moves_) {
        const std::uint32_t target = table.targets[at++];
        const ExtFloat term = target == fatal
                                  ? ExtFloat()
                                  : rules_.moves()[move].chance * before_[target] / before_[place];
        ratio += term;
        table.shares.push_back(
            target == fatal ? 0
                            : static_cast<std::uint32_t>(term.to_double() * AxisTables::whole) + 1);
      }
      values[place] = before_[place] * ratio;
      least_ratio = std::min(least_ratio, ratio.to_double());
      most_ratio = std::max(most_ratio, ratio.to_double());
    }
  }

  /// The chance of each place under a uniform start.
  [[nodiscard]] std::vector<ExtFloat> uniform_chances() const {
    if (!can_kill_) return {ExtFloat(1)};
    const model::Range range = rules_.start().box()[axis_];
    std::vector<ExtFloat> chances(places());
    for (std::int64_t x = range.low; x <= range.high; ++x)
      chances[place_of(x)] = ExtFloat(1 / static_cast<double>(range.size()));
    return chances;
  }

  AxisTables::Axis table;
  /// By place, with the steps that were added so far.
  std::vector<ExtFloat> values;
  double least_ratio = 1;
  double most_ratio = 1;

 private:
  const model::Lattice& rules_;
  std::size_t axis_;
  std::vector<std::size_t> moves_;
  ExtFloat others_;
  bool can_kill_ = false;
  model::Range range_;
  std::vector<ExtFloat> before_;
};

/// Things that may be drawn at the start: cells, or one axis's places.
struct StartValues {
  std::vector<ExtFloat> chances{};
  std::vector<ExtFloat> values{};

  [[nodiscard]] ExtFloat mean() const {
    ExtFloat sum;
    for (std::size_t i = 0; i < chances.size(); ++i) sum += chances[i] * values[i];
    return sum;
  }

  /// In proportion to chance times value, to 2^-31. That at most adds `excess()` to a weight.
  [[nodiscard]] AxisTables::Starts by_guide() const {
    const ExtFloat total = mean();
    AxisTables::Starts starts;
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < chances.size(); ++i) {
      const std::uint64_t share =
          static_cast<std::uint64_t>((chances[i] * values[i] / total).to_double() * 0x1p31) + 1;
      starts.sums.push_back(sum += share);
      starts.weights.push_back(chances[i] / ExtFloat(static_cast<double>(share)));
    }
    for (ExtFloat& weight : starts.weights) weight = weight * ExtFloat(static_cast<double>(sum));
    return starts;
  }
  [[nodiscard]] ExtFloat excess() const {
    return ExtFloat(1 + 0x1p-31 * static_cast<double>(chances.size()));
  }
};

/// What a step multiplies weight times guide by, where the axes have these ratios. It rises with
/// each of them.
double growth_at(const std::vector<double>& ratios) {
  double sum = 1;
  double product = 1;
  for (const double ratio : ratios) {
    sum -= 1 - ratio;
    product *= ratio;
  }
  return std::max(sum, 0.0) / product;
}

class ProductPass {
 public:
  ProductPass(const model::Lattice& rules, std::vector<AxisPass> passes)
      : rules_(rules),
        passes_(std::move(passes)),
        starts_(rules.start().is_uniform() ? passes_.size() : 1) {
    for (AxisPass& pass : passes_) pass.begin();
    const model::Start& start = rules.start();
    for (std::size_t axis = 0; start.is_uniform() && axis < passes_.size(); ++axis)
      starts_[axis].chances = passes_[axis].uniform_chances();
    if (start.is_uniform()) return;
    start.for_each(rules.board(), [&](const model::Point& cell) {
      starts_[0].chances.push_back(start.chances().empty()
                                       ? ExtFloat(1 / start.most_cells())
                                       : start.chances().rounded(tables_.start_places.size()));
      std::vector<std::uint32_t>& places = tables_.start_places.emplace_back();
      for (const AxisPass& pass : passes_) places.push_back(pass.place_of(cell[places.size()]));
    });
  }

  std::optional<AxisTables> run(const Execution& execution) {
    const ExtFloat spared = to_ext_float(Rational(1) - rules_.kill());
    ExtFloat growth(1);
    tables_.bounds.emplace_back(1);
    for (std::uint64_t step = 0; step < rules_.steps(); ++step) {
      check_stop(execution);
      std::vector<double> most;
      std::vector<double> usual;
      // Each share is rounded up.
      double rounding = (static_cast<double>(rules_.moves().size()) + 1) / AxisTables::whole;
      for (std::size_t axis = 0; axis < passes_.size(); ++axis) {
        AxisPass& pass = passes_[axis];
        const std::uint32_t place = likeliest_place(axis);
        const ExtFloat before = pass.values[place];
        pass.step();
        most.push_back(pass.most_ratio);
        usual.push_back((pass.values[place] / before).to_double());
        rounding /= pass.least_ratio;
      }
      const double factor = growth_at(most) + rounding;
      if (!(factor < 2) || !(growth_at(usual) > 0)) return std::nullopt;
      if ((tables_.slack *= factor / growth_at(usual)) > 1000) return std::nullopt;
      growth = growth * spared * ExtFloat(factor);
      tables_.bounds.push_back(growth * value_at_start());
    }
    for (std::size_t axis = 0; axis < passes_.size(); ++axis) {
      tables_.axes.push_back(std::move(passes_[axis].table));
      if (rules_.start().is_uniform()) tables_.axes.back().starts = starts_[axis].by_guide();
    }
    if (!rules_.start().is_uniform()) tables_.starts = starts_[0].by_guide();
    return std::move(tables_);
  }

 private:
  /// Of a survivor's start.
  [[nodiscard]] std::uint32_t likeliest_place(std::size_t axis) const {
    const bool is_uniform = rules_.start().is_uniform();
    const StartValues& starts = starts_[is_uniform ? axis : 0];
    std::uint32_t best = 0;
    for (std::uint32_t i = 1; i < starts.values.size(); ++i) {
      if (starts.chances[best] * starts.values[best] < starts.chances[i] * starts.values[i])
        best = i;
    }
    return is_uniform ? best : tables_.start_places[best][axis];
  }

  ExtFloat value_at_start() {
    for (std::size_t axis = 0; rules_.start().is_uniform() && axis < passes_.size(); ++axis)
      starts_[axis].values = passes_[axis].values;
    if (!rules_.start().is_uniform()) starts_[0].values.clear();
    for (const std::vector<std::uint32_t>& places : tables_.start_places) {
      ExtFloat& value = starts_[0].values.emplace_back(1);
      for (std::size_t axis = 0; axis < passes_.size(); ++axis)
        value = value * passes_[axis].values[places[axis]];
    }
    ExtFloat product(1);
    for (const StartValues& one : starts_) product = product * one.mean() * one.excess();
    return product;
  }

  const model::Lattice& rules_;
  std::vector<AxisPass> passes_;
  /// One for each axis of a uniform start, and otherwise one for the cells.
  std::vector<StartValues> starts_;
  AxisTables tables_;
};

bool has_independent_axes(const model::Lattice& rules) {
  return !rules.has_memory() && !rules.has_formulas() && !rules.redraws() &&
         rules.kill() != Rational(1) && rules.board().terrain().empty() &&
         rules.board().planes().empty() &&
         std::ranges::all_of(rules.deltas(), [](const model::Point& delta) {
           return std::ranges::count(delta, 0) + 1 >= std::ssize(delta);
         });
}

}  // namespace

std::optional<AxisTables> AxisTables::learn(const model::Generator& model,
                                            const model::Question& question,
                                            std::uint64_t most_updates, std::uint64_t& updates,
                                            const Execution& execution) {
  const auto* rules = dynamic_cast<const model::Lattice*>(&model);
  if (rules == nullptr || !question.is_survival() || !has_independent_axes(*rules))
    return std::nullopt;
  std::vector<AxisPass> passes;
  const auto steps = static_cast<double>(rules->steps());
  double places = rules->start().is_uniform() ? 0 : rules->start().most_cells();
  double shares = 0;
  for (std::size_t axis = 0; axis < rules->axes(); ++axis) {
    const AxisPass& pass = passes.emplace_back(*rules, axis);
    if (pass.has_all_moves()) return std::nullopt;
    places += static_cast<double>(pass.places());
    shares += static_cast<double>(pass.places()) * static_cast<double>(pass.moves());
  }
  if (steps * places > static_cast<double>(most_updates) || steps * shares > 0x1p26)
    return std::nullopt;
  require_memory(steps * (4 * shares + 16) + 4 * shares + 128 * places, execution,
                 "learning a guide", "use guide = false, or plain sampling");
  updates += static_cast<std::uint64_t>(steps * places);
  return ProductPass(*rules, std::move(passes)).run(execution);
}

}  // namespace sojourn::simulate
