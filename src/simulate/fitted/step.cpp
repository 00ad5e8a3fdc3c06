#include "simulate/fitted/step.hpp"

#include <algorithm>

#include "model/exponential.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::simulate {
namespace {

/// So that a move which a guide wrongly writes off is still seen. It adds about that times
/// -log(chance) to a walker's relative variance at the worst.
constexpr double least_ratio = 0.03;

float bounded(double value) {
  value = value > -1e7 ? value : -1e7;
  return static_cast<float>(value < 1e7 ? value : 1e7);
}

/// But for rounding.
bool meets_zero(double from, double to) { return from * to <= 1e-6 * (to - from) * (to - from); }

/// An index, in proportion to the weights. Their sum is at most `total`, and the rest gives none.
std::optional<std::size_t> pick_by(std::span<const double> weights, double total, Random& random) {
  double rest = total * random.uniform();
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if ((rest -= weights[i]) < 0) return i;
  }
  return std::nullopt;
}

/// How far an input is from what it aims at.
double shortfall(GuideInputs::Aim aim, double value) {
  using Aim = GuideInputs::Aim;
  return aim == Aim::above_zero   ? std::max(-value, -1e-9)
         : aim == Aim::below_zero ? std::max(value, -1e-9)
         : aim == Aim::zero       ? std::abs(value)
         : aim == Aim::higher     ? -value
         : aim == Aim::lower      ? value
                                  : 0;
}

}  // namespace

GuidedStep::GuidedStep(const Goal& goal, std::size_t alternative, Scope scope, Kernel kernel)
    : goal_(goal),
      alternative_(alternative),
      inputs_(goal.alternatives[alternative].inputs),
      scope_(scope),
      kernels_(kernel),
      lister_(
          goal.outline.make_lister(goal.alternatives[alternative].events, !goal.counts_steps())) {}

void GuidedStep::follow(const GuideNetwork& network) {
  network_ = &network;
  const NetworkLayout layout(network);
  at_.features.assign(layout.features(), 1);
  for (auto* list : {&at_.own_slopes, &at_.own_terms, &at_.gates}) list->resize(layout.inputs, 1);
  at_.folded.resize(layout.per_clock());
  entries_.clear();
  for (const std::uint32_t place : network.places)
    entries_.push_back(
        {place, network.origins[place], 1 / network.units[place],
         inputs_[entries_.size()].is_variable && goal_.outline.may_count ? 0.F : 1.F});
}

GuidedWalker GuidedStep::start(Random& random) { return {lister_->start(random), goal_.horizon}; }

void GuidedStep::look_at(GuidedWalker& walker) {
  inputs_.read(walker.state, values_);
  evaluate(values_, walker.time_left);
  walker.value = at_.value < 0 ? std::max(at_.value, -1e9) : 0;
}

const NetworkEvaluation& GuidedStep::evaluate(std::span<const double> inputs, double time_left) {
  const std::size_t count = inputs.size();
  for (std::size_t i = 0; i < count; ++i) {
    const Entry& entry = entries_[i];
    const float size = bounded(inputs[i] * entry.per_unit);
    at_.features[entry.place] = bounded((inputs[i] - entry.origin) * entry.per_unit);
    if (entry.place < network_->curved) at_.features[count + entry.place] = size;
    at_.gates[entry.place] = entry.fixed_gate + (1 - entry.fixed_gate) * std::abs(size);
  }
  if (const double shortest = network_->shortest_time; shortest > 0) {
    const double left = time_left / goal_.horizon;
    const double least = shortest / goal_.horizon;
    at_.clocks = {1, static_cast<float>(2 * left - 1),
                  static_cast<float>(std::log(left + least) / 2 + 0.5),
                  static_cast<float>(4 * left / (left + 0.2) - 2.5),
                  static_cast<float>(4 * left / (left + std::sqrt(0.2 * least)) - 3.5)};
  }
  kernels_.evaluate(*network_, at_);
  return at_;
}

std::span<const GuideInputs::Change> GuidedStep::changes_of(std::size_t move) const {
  return std::span(changes_)
      .first(moves_.ends[move])
      .subspan(move == 0 ? 0 : moves_.ends[move - 1]);
}

void GuidedStep::list(const Variables& state, Random& random) {
  lister_->list(state, random, list_);
  steps += list_.steps;
  changes_.clear();
  moves_.count = list_.moves.size();
  moves_.ends.resize(moves_.count);
  ends_.resize(moves_.count);
  guided_.resize(moves_.count);
  for (std::size_t i = 0; i < moves_.count; ++i) {
    ListedMove& move = list_.moves[i];
    const std::size_t first = changes_.size();
    inputs_.find_changes(state, values_, list_.changes_of(move), changes_);
    moves_.ends[i] = static_cast<std::uint32_t>(changes_.size());
    // This guess only steers. The move that is taken is always looked at.
    bool may_end = move.exit != unknown_exit || !inputs_.marks_all_exits();
    for (const auto [input, value] : std::span(changes_).subspan(first))
      may_end = may_end || (meets_zero(values_[input], value) && inputs_[input].marks_exit);
    ends_[i] = may_end ? find_end(state, move) : std::nullopt;
  }
}

std::optional<double> GuidedStep::find_end(const Variables& state, ListedMove& move) {
  if (move.exit == unknown_exit) move.exit = lister_->exit_after(list_.changes_of(move));
  if (move.exit == model::no_exit) return std::nullopt;
  if (!goal_.question.includes(move.exit)) return 0;
  after_ = state;
  for (const auto [variable, value] : list_.changes_of(move)) after_[variable] = value;
  const double credit = goal_.credit(alternative_, move.exit, move.event, after_);
  if (scope_ == Scope::whole) return credit;
  return credit > 0 ? std::optional(1.0) : std::nullopt;
}

void GuidedStep::find_ratios() {
  if (const std::size_t size = changes_.size() + sums_count; moves_.inputs.size() < size) {
    moves_.inputs.resize(size);
    for (auto* list : {&moves_.gates, &moves_.own}) list->resize(size);
    for (std::vector<float>& list : moves_.shapes) list.resize(size);
  }
  if (moves_.ratios.size() < moves_.count) {
    moves_.ratios.resize(moves_.count);
    moves_.sums.resize(moves_.count * sums_count);
  }
  for (std::size_t i = 0; i < changes_.size(); ++i) {
    const auto [input, value] = changes_[i];
    const Entry& entry = entries_[input];
    moves_.inputs[i] = entry.place;
    moves_.shapes[0][i] = bounded((value - entry.origin) * entry.per_unit);
    moves_.shapes[1][i] = bounded(value * entry.per_unit);
    moves_.gates[i] = entry.fixed_gate + (1 - entry.fixed_gate) * std::abs(moves_.shapes[1][i]);
  }
  kernels_.find_ratios(*network_, at_, moves_);
}

double GuidedStep::set_goal_aside() {
  double rate = 0;
  for (std::size_t i = 0; i < moves_.count; ++i) {
    if (ends_[i]) rate += std::exchange(*ends_[i], 0) * list_.moves[i].rate;
  }
  return rate;
}

double GuidedStep::find_guided_rates(const GuidedWalker& walker, double others) {
  if (walker.is_unguided) {
    for (std::size_t i = 0; i < moves_.count; ++i)
      others += guided_[i] = list_.moves[i].rate * ends_[i].value_or(1);
    return others;
  }
  if (goal_.counts_steps()) evaluate(values_, walker.time_left - 1);
  find_ratios();
  const double certain = std::exp(std::min(-walker.value, 60.0));
  const double scale =
      at_.value == walker.value ? 1 : std::exp(std::clamp(at_.value - walker.value, -60.0, 60.0));
  double sum = others;
  for (std::size_t i = 0; i < moves_.count; ++i) {
    // A NaN gives the certain one.
    const double ratio =
        ends_[i] ? *ends_[i] * certain : std::min(certain, scale * moves_.ratios[i]);
    sum += guided_[i] = list_.moves[i].rate * ratio;
  }
  const double least = goal_.is_continuous
                           ? least_ratio
                           : std::max(1e-100, least_ratio * sum / (list_.total + others));
  sum = others;
  for (std::size_t i = 0; i < moves_.count; ++i)
    sum += guided_[i] = std::max(guided_[i], ends_[i] ? 0 : least * list_.moves[i].rate);
  return sum;
}

double GuidedStep::slope_by_time(const GuidedWalker& walker) {
  const double interval = longest_wait(walker) / 16;
  return (std::min(0.0, evaluate(values_, walker.time_left + interval).value) - walker.value) /
         interval;
}

// A right guide's total rate is the true one plus its slope by the time left. Where h is far too
// low it is far higher, and most of the chance would lie on waits that are never drawn.
double GuidedStep::limit_rates(GuidedWalker& walker, double guided, double total, double others) {
  double most = 3 * (total + 1 / walker.time_left);
  if (guided > most) most += 3 * std::max(0.0, slope_by_time(walker));
  walker.is_underrated = guided > 10 * most;
  if (!(guided > most)) return guided;
  const double kept = most / guided;
  double sum = others;
  for (std::size_t i = 0; i < moves_.count; ++i)
    sum += guided_[i] = guided_[i] > 0 ? std::lerp(list_.moves[i].rate, guided_[i], kept) : 0;
  return sum;
}

// The rates stay as they are only while neither the time left nor the weight changes much.
bool GuidedStep::wait(GuidedWalker& walker, double guided, double total, double aside,
                      Random& random) const {
  const double longest =
      std::min({walker.time_left, longest_wait(walker), 2 / std::abs(guided - total)});
  const double waited = std::min(longest, model::exponential(random()) / guided);
  const double growth = (guided - total) * waited;
  if (aside > 0)
    *collected += ExtFloat::exp(walker.log_weight) *
                  ExtFloat(aside * waited * (growth == 0 ? 1 : std::expm1(growth) / growth));
  walker.log_weight += growth;
  walker.time_left -= waited;
  return waited < longest;
}

void GuidedStep::end(GuidedWalker& walker, double credit) const {
  walker.log_weight += std::log(credit);
  walker.value = 0;
  walker.has_ended = true;
}

// In continuous time, a change of h with the time left counts as one more rate.
double GuidedStep::find_residual(const GuidedWalker& walker, double guided, double total) {
  if (!goal_.is_continuous) return std::log(guided / total);
  const double span = longest_wait(walker);
  const double slope = slope_by_time(walker);
  return std::log((guided + 1 / span + std::max(-slope, 0.0)) /
                  (total + 1 / span + std::max(slope, 0.0)));
}

void GuidedStep::step(GuidedWalker& walker, Random& random, double* residual) {
  try {
    try_step(walker, random, residual);
  } catch (const InputError&) {
    if (scope_ == Scope::whole) throw;
    if (residual != nullptr) *residual = -HUGE_VAL;
    end(walker, 0);
  }
}

void GuidedStep::try_step(GuidedWalker& walker, Random& random, double* residual) {
  ++walker.age;
  list(walker.state, random);
  const double lasting = goal_.question.is_survival() ? 1 : 0;
  const double others = scope_ == Scope::whole ? list_.others : 0;
  const double total = list_.total + others;
  if (residual != nullptr) *residual = std::log(lasting) - walker.value;
  if (total == 0) return end(walker, lasting);
  for (std::size_t i = 0; goal_.counts_steps() && walker.time_left <= 1 && i < moves_.count; ++i)
    ends_[i] = find_end(walker.state, list_.moves[i]).value_or(lasting);
  const double aside = collected != nullptr && list_.steps > 1 ? set_goal_aside() : 0;
  double guided = find_guided_rates(walker, others);
  if (residual != nullptr) *residual = find_residual(walker, guided, total);
  if (goal_.is_continuous && residual == nullptr)
    guided = limit_rates(walker, guided, total, others);
  if (!goal_.is_continuous) {
    if (aside > 0) *collected += ExtFloat::exp(walker.log_weight) * ExtFloat(aside / total);
    if (guided == 0) return end(walker, 0);
    walker.log_weight += std::log(guided / total);
    walker.time_left -= goal_.counts_steps() ? 1 : 0;
  } else if (!wait(walker, guided, total, aside, random)) {
    look_at(walker);
    if (walker.time_left > 0) return;
    if (residual != nullptr) *residual += std::log(lasting) - walker.value;
    return end(walker, lasting);
  }
  std::optional<std::size_t> chosen = pick_by(guided_, guided, random);
  while (!chosen && others == 0) chosen = pick_by(guided_, guided, random);
  if (chosen) {
    walker.log_weight += std::log(list_.moves[*chosen].rate / guided_[*chosen]);
  } else {
    lister_->draw_other(random, list_);
  }
  ListedMove& move = chosen ? list_.moves[*chosen] : list_.moves.back();
  const std::optional<double> credit =
      chosen && ends_[*chosen] ? ends_[*chosen] : find_end(walker.state, move);
  for (const auto [variable, value] : list_.changes_of(move)) walker.state[variable] = value;
  if (residual != nullptr && credit && chosen && !ends_[*chosen])
    *residual += std::log(*credit * move.rate / guided_[*chosen]) - walker.value;
  walker.exit = move.exit;
  credit ? end(walker, *credit) : look_at(walker);
}

void GuidedStep::scatter(Variables& state, Random& random, const Visit& visit) try {
  using Aim = GuideInputs::Aim;
  const std::uint64_t salt = random();
  const double spread = 3 * random.uniform();
  const double pull = std::exp(4 * random.uniform());
  // Tempered rates keep it from the least likely moves, so that it finds the likelier routes.
  const double power = std::max(0.0, 1.5 * random.uniform() - 0.5);
  // The pull is on one input, towards the goal, both, or towards where the rules change.
  const std::uint64_t kind = random() % 5;
  std::vector<Aim> aims(inputs_.size());
  for (std::size_t i = 0; i < aims.size() && kind > 0; ++i) {
    const bool is_guard = !inputs_[i].is_variable && !inputs_[i].marks_exit;
    aims[i] = kind == 4 && is_guard && random() % 4 > 0 ? Aim::zero : inputs_[i].aim;
  }
  if (kind < 2 && !aims.empty()) {
    const std::size_t pulled = random() % aims.size();
    aims[pulled] = random() % 3 == 0 ? Aim::lower : Aim::higher;
  }
  for (auto moves = static_cast<int>(std::pow(300, random.uniform())); moves > 0; --moves) {
    inputs_.read(state, values_);
    list(state, random);
    double total = 0;
    for (std::size_t i = 0; i < moves_.count; ++i) {
      double weight = std::exp(spread * Random(salt + list_.moves[i].event).uniform());
      for (const auto [input, value] : changes_of(i)) {
        const double gain = shortfall(aims[input], values_[input]) - shortfall(aims[input], value);
        if (gain != 0) weight = std::clamp(gain > 0 ? weight * pull : weight / pull, 1e-9, 1e9);
      }
      weight *= std::pow(list_.moves[i].rate / list_.total, power);
      total += guided_[i] = ends_[i] == 0.0 ? 0 : weight;
    }
    const std::optional<std::size_t> chosen = pick_by(guided_, total, random);
    if (!chosen) return;
    const bool ends_walk = find_end(state, list_.moves[*chosen]).has_value();
    if (visit)
      visit({values_, list_.total, changes_of(*chosen), list_.moves[*chosen].rate / list_.total,
             guided_[*chosen] / total, ends_walk});
    if (ends_walk) return;
    for (const auto [variable, value] : list_.changes_of(list_.moves[*chosen]))
      state[variable] = value;
  }
} catch (const InputError&) {
  return;  // the rules make no sense there, and no true walker need come there
}

}  // namespace sojourn::simulate
