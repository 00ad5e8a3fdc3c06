#include "simulate/lattice/guide.hpp"

#include <cmath>
#include <limits>
#include <map>
#include <numbers>

#include "core/rational_math.hpp"
#include "core/resources.hpp"
#include "model/lattice/tilt.hpp"
#include "simulate/lattice/boundary_layers.hpp"
#include "simulate/lattice/diffusion.hpp"

namespace sojourn::simulate {
namespace {

using model::Point;
using model::Range;
using model::unbounded;

// With these limits, a product of ratios stays far inside the range of doubles.
constexpr std::size_t most_factors = 12;
constexpr double steepest = 34;
constexpr double most_guide_entries = 2e7;

void require_room(double bytes, const Execution& execution) {
  require_memory(bytes, execution, "the guide", "use guide = false, or plain sampling");
}

/// In base 2, and rounded.
double stored(double logarithm) {
  return std::round(logarithm / std::numbers::ln2 * 0x1p20) * 0x1p-20;
}

/// The moves as Brownian motion sees them along one normal.
struct Motion {
  double mean = 0;
  double variance = 0;
  /// How far beyond the last living reading the side seems to be: 1 for unit steps, and more for
  /// leaps, which overshoot.
  double overshoot = 1;
};

Motion project(const model::Lattice& rules, const std::vector<double>& chances,
               const Point& normal) {
  Motion motion;
  double second = 0;
  double third = 0;
  for (std::size_t move = 0; move < chances.size(); ++move) {
    const auto change = static_cast<double>(model::dot(normal, rules.moves()[move].delta));
    motion.mean += chances[move] * change;
    second += chances[move] * change * change;
    third += chances[move] * change * change * std::abs(change);
  }
  motion.variance = std::max(1e-9, second - motion.mean * motion.mean);
  if (second > 0) motion.overshoot = (1 + third / second) / 2;
  return motion;
}

double steps_left(std::size_t period) {
  return period == 0
             ? 0
             : static_cast<double>(Periods::last_in(period - 1) + 1 + Periods::last_in(period)) / 2;
}

}  // namespace

Guide::Guide(const model::Lattice& rules, const Execution& execution)
    : rules_(rules),
      periods_(Periods::bin_of(rules.steps()) + 1),
      pitch_(padded_moves(rules.moves().size())) {
  const model::Board& board = rules.board();
  // Walls can shield a side altogether, and then its profile would only mislead.
  if (board.terrain().has_map() || rules.steps() == 0) return;
  knows_all_edges_ = !board.may_block() && board.terrain().empty();
  find_factors();
  require_room(bytes(), execution);
  model::Tilt tilt;
  for (const Factor& factor : factors_) {
    // A survivor can use up the room between its start and a side, so that much drift may stay.
    const Range from = rules.start().box().along(factor.normal);
    const auto slack = [&](std::int64_t room) {
      return (static_cast<double>(room) + 0.5) / static_cast<double>(rules.steps());
    };
    tilt.terms.push_back(
        {factor.normal, slack(from.high - factor.zero),
         slack(factor.two_sided ? factor.zero + factor.top - from.low : unbounded)});
  }
  tilt.cancel_drift(rules);
  const std::vector<double> chances = tilt.chances(rules);
  for (std::size_t i = 0; i < factors_.size(); ++i)
    tabulate(factors_[i], chances, tilt.terms[i].rate);
  if (rules.axes() == 1 && rules.stride()[0].magnitude() == 1 && !rules.self_avoiding())
    tabulate_spans(execution);
}

void Guide::find_factors() {
  const model::Board& board = rules_.board();
  for (std::size_t axis = 0; axis < rules_.axes(); ++axis) {
    if (board.wraps(axis)) continue;
    const Range bounds = board.bounds()[axis];
    const bool low = board.low_side(axis) == Side::absorb && bounds.low != -unbounded;
    const bool high = board.high_side(axis) == Side::absorb && bounds.high != unbounded;
    const std::int64_t blocked_at = low != high && bounds.is_bounded() ? bounds.size() : 0;
    Point normal{};
    normal[axis] = low ? 1 : -1;
    if (low) add_factor(normal, {bounds.low, high ? bounds.high : unbounded}, blocked_at);
    if (high && !low) add_factor(normal, {-bounds.high, unbounded}, blocked_at);
  }
  for (const model::Plane& plane : board.planes()) {
    bool wraps = false;
    for (std::size_t axis = 0; axis < rules_.axes(); ++axis)
      wraps = wraps || (board.wraps(axis) && plane.normal[axis] != 0);
    knows_all_edges_ = knows_all_edges_ && !wraps;
    if (!wraps) add_factor(plane.normal, {plane.min, unbounded}, 0);
  }
}

void Guide::add_factor(Point normal, Range allowed, std::int64_t blocked_at) {
  const Range stride = rules_.stride_along(normal);
  const Range reached =
      rules_.start().box().along(normal).grown(stride, static_cast<std::int64_t>(rules_.steps()));
  if (allowed.contains(reached)) return;
  Factor factor{.normal = normal,
                .zero = allowed.low,
                .two_sided = allowed.high != unbounded,
                .blocked_at = blocked_at};
  factor.top = (factor.two_sided ? allowed.high : reached.high) - allowed.low;
  factor.low_bins = Distances::bin_of(static_cast<std::uint64_t>(factor.two_sided ? factor.top / 2
                                                                                  : factor.top)) +
                    1;
  factor.bins = factor.low_bins * (factor.two_sided ? 2 : 1);
  const bool fits =
      factors_.size() < most_factors &&
      static_cast<double>(periods_ * factor.bins * rules_.moves().size()) <= most_guide_entries;
  // Only readings that have bins to themselves can tell which moves are fatal.
  knows_all_edges_ =
      knows_all_edges_ && fits && stride.magnitude() <= static_cast<std::int64_t>(Distances::dense);
  if (fits) factors_.push_back(std::move(factor));
}

bool Guide::has_few_readings() const {
  double readings = 0;
  for (const Factor& factor : factors_) readings += static_cast<double>(factor.top);
  return readings <= 0x1p23;
}

double Guide::bytes() const {
  const bool lists_readings = has_few_readings();
  double total = 0;
  for (const Factor& factor : factors_) {
    total += static_cast<double>(periods_ * factor.bins *
                                 (pitch_ * sizeof(float) + sizeof(factor.logs[0])));
    if (lists_readings) total += static_cast<double>(factor.top) * sizeof(std::uint32_t);
  }
  return total;
}

std::int64_t Guide::Factor::reading_of(std::size_t bin) const {
  const auto distance = static_cast<std::int64_t>(Distances::last_in(bin % low_bins));
  return bin < low_bins ? std::min(distance, top) : std::max<std::int64_t>(0, top - distance);
}

void Guide::tabulate(Factor& factor, const std::vector<double>& chances, double rate) const {
  const Motion motion = project(rules_, chances, factor.normal);
  const double pull = rate - motion.mean / motion.variance;
  double length = std::numeric_limits<double>::infinity();
  if (factor.two_sided) length = static_cast<double>(factor.top) + 2 * motion.overshoot;
  if (factor.blocked_at > 0 && pull >= 0) {
    // A blocking side is a mirror; against a strong drift it is as good as an absorbing one.
    const double near = static_cast<double>(factor.blocked_at) + motion.overshoot;
    length = near + near / (1 + near * pull);
  }
  const std::int64_t last = factor.two_sided        ? factor.top
                            : factor.blocked_at > 0 ? factor.blocked_at - 1
                                                    : unbounded;

  // The other factors' tilts stay, as they shape the moves along this normal.
  std::map<std::int64_t, ExtFloat> changes;
  for (std::size_t move = 0; move < chances.size(); ++move) {
    const std::int64_t change = model::dot(factor.normal, rules_.moves()[move].delta);
    changes[change] += ExtFloat(chances[move]) * ExtFloat::exp(-rate * static_cast<double>(change));
  }
  const auto profile = [&](double steps, std::int64_t reading) {
    // Some spread is added for the lattice, on which even a steady drift has no sharp edge.
    const double spread = motion.variance * steps;
    const double blurred = spread + motion.overshoot * motion.overshoot / 4;
    const Diffusion diffusion =
        steps == 0 ? Diffusion{} : Diffusion{pull * spread / blurred, blurred};
    return diffusion.log_survival(static_cast<double>(reading) + motion.overshoot, length);
  };

  factor.logs.reserve(periods_ * factor.bins);
  factor.ratios.reserve(periods_ * factor.bins * pitch_);
  for (std::size_t period = 0; period < periods_; ++period) {
    std::map<std::int64_t, double> known;
    if (knows_all_edges_) known = boundary_layers(changes, last, steps_left(period), profile);
    const auto log_at = [&](std::int64_t reading) {
      const auto [entry, is_new] = known.try_emplace(std::clamp<std::int64_t>(reading, 0, last));
      if (is_new) entry->second = profile(steps_left(period), entry->first);
      return entry->second;
    };
    for (std::size_t bin = 0; bin < factor.bins; ++bin) {
      const std::int64_t reading = factor.reading_of(bin);
      const double here = log_at(reading);
      factor.logs.push_back({stored(here), stored(here - log_at(reading - 1))});
      for (const model::WeightedMove& move : rules_.moves()) {
        const std::int64_t target = reading + model::dot(factor.normal, move.delta);
        const bool fatal = knows_all_edges_ && (target < 0 || target > last);
        factor.ratios.push_back(fatal ? 0
                                      : static_cast<float>(std::exp(std::clamp(
                                            log_at(target) - here, -steepest, steepest))));
      }
      factor.ratios.resize(factor.logs.size() * pitch_);
    }
  }
}

void Guide::tabulate_spans(const Execution& execution) {
  const double spare = to_ext_float(Rational(1) - rules_.trap_density()).to_double();
  if (spare <= 0 || spare >= 1) return;
  model::Tilt tilt{{{Point{1}}}};
  tilt.cancel_drift(rules_);
  const double variance = project(rules_, tilt.chances(rules_), Point{1}).variance;
  const double pull = tilt.terms[0].rate;
  // Under a strong drift survivors run on through new cells, and no trap-free gap holds them.
  if (std::abs(pull) > -std::log(spare)) return;
  // The likeliest gap for a survivor is about this wide (Donsker and Varadhan 1975).
  const double likeliest =
      std::cbrt(10 * variance * static_cast<double>(rules_.steps()) / -std::log(spare));
  const double enough = 2 * likeliest + 12 / -std::log(spare) + 4;
  if (enough > 300) return;
  widest_span_ = static_cast<std::int64_t>(enough);

  // The guess sums, over the gaps that may hold the span, the gap's chance times the survival in
  // it.
  const auto side = static_cast<std::size_t>(widest_span_);
  require_room(bytes() + static_cast<double>(periods_ * side * side * sizeof(double)), execution);
  spans_.resize(periods_ * side * side);
  for (std::size_t period = 0; period < periods_; ++period) {
    const Diffusion diffusion{pull, variance * steps_left(period)};
    std::vector<ExtFloat> rightward(side + 1);
    std::vector<ExtFloat> both(side + 1);
    for (std::size_t width = side; width > 0; --width) {
      for (std::size_t place = 0; place < width; ++place) {
        const double log_survival =
            diffusion.log_survival(static_cast<double>(place + 1), static_cast<double>(width + 1));
        rightward[place] = ExtFloat::exp(log_survival) + ExtFloat(spare) * rightward[place];
        both[place] = rightward[place] + ExtFloat(spare) * both[place + 1];
        spans_[(period * side + width - 1) * side + place] =
            period == 0 ? 0 : stored(both[place].log());
      }
    }
  }
}

double Guide::log2_in_span(Range span, std::int64_t cell, std::size_t period) const {
  const auto side = static_cast<std::size_t>(widest_span_);
  const std::size_t width = std::min(static_cast<std::size_t>(span.size()), side);
  return spans_[(period * side + width - 1) * side +
                std::min(static_cast<std::size_t>(cell - span.low), width - 1)];
}

void Guide::find_ratios(const Point& cell, std::size_t period, std::vector<double>& ratios) const {
  ratios.assign(pitch_, 1);
  for (const Factor& factor : factors_) {
    const float* row =
        &factor.ratios[(period * factor.bins + factor.bin_of(factor.read(cell))) * pitch_];
    for (double& ratio : ratios) ratio *= double{*row++};
  }
}

ExtFloat Guide::value(const Point& cell, Range span, std::size_t period) const {
  double power = widest_span_ > 0 ? log2_in_span(span, cell[0], period) : 0;
  for (const Factor& factor : factors_) power += factor.log2_value(factor.read(cell), period);
  return rough_power(power);
}

double Guide::Factor::log2_value(std::int64_t reading, std::size_t period) const {
  const std::size_t bin = bin_of(reading);
  const auto [level, slope] = logs[period * bins + bin];
  return level + slope * static_cast<double>(reading - reading_of(bin));
}

std::optional<std::vector<Guide::LinearFactor>> Guide::linear_factors() const {
  if (!has_few_readings()) return std::nullopt;
  std::vector<LinearFactor> found;
  for (const Factor& factor : factors_) {
    GuideFactor tables{.bits = ratio_bits(factor.ratios),
                       .log2_value = [&factor](std::uint32_t reading, std::size_t period) {
                         return factor.log2_value(reading, period);
                       }};
    tables.rows.reserve(static_cast<std::size_t>(factor.top) + 1);
    for (std::int64_t reading = 0; reading <= factor.top; ++reading)
      tables.rows.push_back(static_cast<std::uint32_t>(factor.bin_of(reading) * pitch_));
    for (std::size_t period = 0; period < periods_; ++period)
      tables.ratios.push_back(&factor.ratios[period * factor.bins * pitch_]);
    found.push_back({std::move(tables), factor.normal, factor.zero});
  }
  return found;
}

ExtFloat Guide::rough_power(double power) {
  const double whole = std::floor(power);
  const double rest = power - whole;
  return ExtFloat(1 + rest * (0.6565 + 0.3435 * rest),
                  static_cast<std::int64_t>(std::clamp(whole, -1e17, 1e17)));
}

}  // namespace sojourn::simulate
