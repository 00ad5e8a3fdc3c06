#include "model/landscape/landscape_chain.hpp"

#include <fmt/format.h>

#include "core/gmp.hpp"
#include "core/rational_math.hpp"
#include "model/checks.hpp"

namespace sojourn {
namespace model {
namespace {

/// How far the fates may add up to more than 1. Rasters of 32-bit floats need 1e-7.
constexpr double rounding_slack = 1e-6;
/// A smaller chance of moving is found in fractions, since 1 - sum would lose too many digits.
constexpr double least_subtracted = 0x1p-8;

}  // namespace

LayerValues::LayerValues(const Layer& layer) {
  if (const Raster* given = std::get_if<Raster>(&layer)) {
    raster = *given;
    return;
  }
  exact_number = std::get<Rational>(layer);
  rounded_number = to_ext_float(exact_number);
  number = rounded_number.to_double();
}

LandscapeChain::LandscapeChain(const LandscapeSpec& spec, const Ground& ground)
    : BoardModel(ground.walk),
      grid_(ground.walk.map),
      spacing_(*grid_, spec.distances),
      // Only the ratios of resistances matter.
      resistance_(std::holds_alternative<Raster>(spec.resistance) ? spec.resistance : Rational(1)) {
  check_steps(steps());
  add_notes(ground.notes);
  if (spec.directions != Directions::four && spec.directions != Directions::eight)
    throw FieldError("directions", "there must be 4 or 8");
  for (const Move& move : spec.directions == Directions::four ? nearest_moves(2) : king_moves(2))
    add_delta(to_point(move));
  for (const Mortality& one : spec.mortality) {
    if (one.chance != Layer()) fates_.push_back({LayerValues(one.chance), number_exit(one.name)});
  }
  fates_.push_back({LayerValues(spec.fidelity), no_exit});
  for (const Target& target : spec.targets) exit_by_type_.push_back(number_exit(target.name));
  number_exit("never");
  check_fates();
}

std::uint32_t LandscapeChain::number_exit(const std::string& name) {
  const auto number =
      static_cast<std::uint32_t>(std::ranges::find(exit_names_, name) - exit_names_.begin());
  if (number == exit_names_.size()) exit_names_.push_back(name);
  return number;
}

double LandscapeChain::sum_of_fates(std::size_t cell) const {
  double sum = 0;
  for (const Fate& fate : fates_) sum += fate.chance[cell];
  return sum;
}

void LandscapeChain::check_fates() {
  const bool varies =
      std::ranges::any_of(fates_, [](const Fate& fate) { return bool(fate.chance.raster); });
  double least_moving = 1;
  for (std::size_t cell = 0; cell < grid_->cells.size(); ++cell) {
    if (grid_->cells[cell] == wall_cell) continue;
    const double sum = sum_of_fates(cell);
    if (sum > 1 + rounding_slack) {
      const double fidelity = fates_.back().chance[cell];
      throw FieldError(
          fidelity > 0 ? "fidelity" : "mortality",
          fmt::format(
              "on the cell {}, mortality of {:.7g} and fidelity of {:.7g} add up to {:.7g}; "
              "together they can be at most 1",
              format_cell(state_box().cell(cell), 2), sum - fidelity, fidelity, sum));
    }
    if (!varies) break;
    if (1 - sum >= least_subtracted) least_moving = std::min(least_moving, 1 - sum);
  }
  // The subtraction magnifies the roundings of the sum. A move's share of the conductances takes 5
  // in each, their sum, a quotient and a product.
  const auto terms = static_cast<double>(fates_.size());
  roundings_ =
      std::ceil((terms + 1) / least_moving) + 3 + 2 * 5 + static_cast<double>(deltas().size()) + 2;
  if (varies) return;
  fates_everywhere_.resize(fates_.size());
  moving_everywhere_ = round_fates(0, fates_everywhere_);
}

Rational LandscapeChain::list_fates(std::size_t cell, Transitions<Rational>& out) const {
  static const Rational one = 1;
  Rational sum;
  for (std::size_t i = 0; i < fates_.size(); ++i)
    sum = sum + (out[i].chance = fates_[i].chance.exact(cell));
  if (sum <= one) return one - sum;
  for (std::size_t i = 0; i < fates_.size(); ++i) out[i].chance = out[i].chance / sum;
  return {};
}

ExtFloat LandscapeChain::list_fates(std::size_t cell, Transitions<ExtFloat>& out) const {
  if (!fates_everywhere_.empty()) {
    for (std::size_t i = 0; i < fates_.size(); ++i) out[i].chance = fates_everywhere_[i].chance;
    return moving_everywhere_;
  }
  std::size_t decimals = 0;
  std::size_t others = 0;
  for (std::size_t i = 0; i < fates_.size(); ++i) {
    const LayerValues& layer = fates_[i].chance;
    out[i].chance = layer.rounded(cell);
    if (!out[i].chance.is_zero())
      ++(layer.raster && layer.raster->fractions.empty() ? decimals : others);
  }
  const double sum = sum_of_fates(cell);
  if (1 - sum >= least_subtracted) return ExtFloat(1 - sum);
  if (decimals == 1 && others == 0) return ExtFloat(decimal_complement(sum));
  return round_fates(cell, out);
}

ExtFloat LandscapeChain::round_fates(std::size_t cell, Transitions<ExtFloat>& out) const {
  Transitions<Rational> exact(fates_.size());
  const Rational moving = list_fates(cell, exact);
  for (std::size_t i = 0; i < exact.size(); ++i) out[i].chance = to_ext_float(exact[i].chance);
  return to_ext_float(moving);
}

template <typename Number, typename Conductance>
void LandscapeChain::list_transitions(const Point& from, Conductance conductance,
                                      Transitions<Number>& out) const {
  const auto here = static_cast<std::size_t>(from[0] * grid_->columns + from[1]);
  // Transitions are overwritten in place, which is much faster than making them anew.
  out.resize(fates_.size() + deltas().size());
  const Number moving = list_fates(here, out);
  Number staying = out[fates_.size() - 1].chance;
  std::size_t count = 0;
  const auto add = [&](Number chance, std::uint32_t exit, std::int64_t row, std::int64_t column,
                       bool landed) {
    if (chance == Number()) return;
    Transition<Number>& added = out[count++];
    added.chance = std::move(chance);
    added.exit = exit;
    added.target = {row, column};
    added.landed = landed;
  };
  const auto land = [&](Number chance, std::int64_t row, std::int64_t column) {
    add(std::move(chance), grid_->traps.empty() ? no_exit : exit_on(grid_->at({row, column})), row,
        column, true);
  };
  for (std::size_t i = 0; i + 1 < fates_.size(); ++i)
    add(out[i].chance, fates_[i].exit, 0, 0, false);

  using Weight = decltype(conductance(here, here, from));
  std::array<Weight, 8> weights{};
  Weight total{};
  for (std::size_t move = 0; move < deltas().size(); ++move) {
    const Point& delta = deltas()[move];
    const std::int64_t row = from[0] + delta[0];
    const std::int64_t column = from[1] + delta[1];
    if (row < 0 || row >= grid_->rows || column < 0 || column >= grid_->columns) continue;
    const auto there = static_cast<std::size_t>(row * grid_->columns + column);
    if (std::isnan(resistance_[there])) continue;
    weights[move] = conductance(here, there, delta);
    total = total + weights[move];
  }
  if (total == Weight()) staying = staying + moving;
  land(staying, from[0], from[1]);
  for (std::size_t move = 0; move < deltas().size(); ++move) {
    if (weights[move] != Weight())
      land(moving * Number(weights[move] / total), from[0] + deltas()[move][0],
           from[1] + deltas()[move][1]);
  }
  out.resize(count);
}

void LandscapeChain::transitions(const Point& from, Transitions<ExtFloat>& out) const {
  const auto conductance = [&](std::size_t here, std::size_t there, const Point& delta) {
    return spacing_.nearness(from[0], delta) / (resistance_[here] + resistance_[there]);
  };
  list_transitions(from, conductance, out);
}

void LandscapeChain::transitions(const Point& from, Transitions<Rational>& out) const {
  const auto conductance = [&](std::size_t here, std::size_t there, const Point& delta) {
    return spacing_.exact(from[0], delta) / (resistance_.exact(here) + resistance_.exact(there));
  };
  list_transitions(from, conductance, out);
}

void LandscapeChain::require_fractions() const {
  if (!spacing_.has_fractions())
    throw InputError("distances in degrees are no fractions; leave out --rational");
  if (deltas().size() == 4) return;
  throw InputError(
      "a landscape with 8 directions has no fractions, as the length of a diagonal is a square "
      "root; "
      "leave out --rational, or set directions = 4");
}

std::uint64_t LandscapeChain::named_fingerprint() const {
  std::uint64_t key = fingerprint();
  for (const std::string& name : exit_names_) key = key_of(key, name);
  for (const Fate& fate : fates_) key = key_of(key, fate.exit);
  for (const std::uint32_t exit : exit_by_type_) key = key_of(key, exit);
  return key;
}

std::uint64_t LandscapeChain::find_fingerprint() const {
  Digest digest;
  digest.add(key_of("landscape", deltas().size(), steps()));
  board().add_to(digest);
  start().add_to(digest);
  spacing_.add_to(digest);
  // What a layer holds outside the landscape makes no difference.
  const auto add_layer = [&](const LayerValues& layer) {
    digest.add(layer.exact_number.to_string());
    for (std::size_t cell = 0; layer.raster && cell < grid_->cells.size(); ++cell) {
      if (grid_->cells[cell] != wall_cell) digest.add_any(layer[cell] + 0.0);
    }
    if (!layer.raster) return;
    for (const auto& [cell, value] : layer.raster->fractions)
      digest.add(key_of(cell, value.to_string()));
  };
  add_layer(resistance_);
  for (const Fate& fate : fates_) add_layer(fate.chance);
  return digest.value();
}

}  // namespace model

Landscape::Landscape(const LandscapeSpec& spec)
    : Walk(std::in_place, std::make_shared<const model::LandscapeChain>(spec)) {}

}  // namespace sojourn
