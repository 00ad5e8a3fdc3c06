#include "simulate/lattice/guided_walk.hpp"

#include <algorithm>

#include "core/rational_math.hpp"

namespace sojourn::simulate {
namespace {

/// Turns the proposal's terms from the guide's ratios into each move's odds times its ratio, but
/// with two floors: no move is made much rarer than its odds alone would make it, in case the guide
/// is badly wrong; and none is very rare at all, in case survival hangs on an unlikely one. The
/// floors rise towards the horizon, where few steps are left to add up their cost. `caution` is 0
/// for none.
void weigh(std::span<const double> odds, double caution, Proposal& proposal) {
  auto& ratios = proposal.terms;
  double guided = 0;
  double unguided = 0;
  for (std::size_t move = 0; move < odds.size(); ++move) {
    guided += odds[move] * ratios[move];
    unguided += ratios[move] > 0 ? odds[move] : 0;
  }
  if (guided == 0) return;
  const double least_ratio = caution * guided / unguided;
  const double least_term = caution * guided / static_cast<double>(odds.size());
  bool raised = false;
  double total = 0;
  for (std::size_t move = 0; move < odds.size(); ++move) {
    const double term = odds[move] * std::max(ratios[move], least_ratio);
    const bool lives = ratios[move] > 0 && odds[move] > 0;
    raised = raised || (lives && term < least_term);
    ratios[move] = lives ? std::max(term, least_term) : 0;
    proposal.sums[move] = total += ratios[move];
  }
  proposal.total = total;
  proposal.is_true_law = proposal.is_true_law && !raised;
}

}  // namespace

GuidedWalk::GuidedWalk(const model::Lattice& rules, bool guided, const Execution& execution)
    : rules_(rules),
      guide_(rules, guided ? Guide::Detail::diffusion : Guide::Detail::flat, execution),
      packing_(rules),
      spare_of_kill_(to_ext_float(Rational(1) - rules.kill())),
      spare_of_new_cell_(to_ext_float(Rational(1) - rules.trap_density())),
      can_die_(rules.safe_steps() < rules.steps()),
      trusts_guide_(guide_.knows_all_edges() && !guide_.is_flat() && !rules.has_memory()) {
  for (const model::WeightedMove& move : rules.moves())
    odds_.push_back(std::max(move.chance.to_double(), 0x1p-200));
}

double GuidedWalk::bytes_per_particle() const {
  const double cells = std::min(static_cast<double>(rules_.steps()), rules_.board().hull().cells());
  return sizeof(Particle) + 64 +
         (rules_.has_memory() ? model::VisitedSet::bytes(packing_, cells) : 0);
}

double GuidedWalk::caution(std::size_t stage) const {
  return can_die_ ? defensive_share(stage) : 0;
}

void GuidedWalk::begin(Particle& particle, Xoshiro& random) const {
  particle.position = rules_.position(rules_.start().draw(rules_.board(), random));
  particle.weight = ExtFloat(1);
  particle.span = {particle.position.cell[0], particle.position.cell[0]};
  if (!rules_.has_memory()) return;
  particle.visited.reset(packing_);
  particle.visited.insert(particle.position.cell);
}

ExtFloat GuidedWalk::spare(const Particle& particle, const model::Position& end) const {
  const ExtFloat of_type =
      end.type == model::free_cell ? ExtFloat(1) : rules_.board().terrain().spare(end.type);
  if (!rules_.has_memory()) return of_type;
  if (!particle.visited.contains(end.cell)) return of_type * spare_of_new_cell_;
  return rules_.self_avoiding() ? ExtFloat() : of_type;
}

double GuidedWalk::span_ratio(const Particle& particle, std::int64_t end, std::size_t stage) const {
  const double change = guide_.log2_in_span(particle.span.including(end), end, stage) -
                        guide_.log2_in_span(particle.span, particle.position.cell[0], stage);
  return Guide::rough_power(std::clamp(change, -40.0, 40.0)).to_double();
}

void GuidedWalk::step(Particle& particle, std::size_t stage, Xoshiro& random) const {
  Proposal proposal;
  propose(particle, stage, proposal);
  std::size_t move = 0;
  if (proposal.total > 0) {
    const double drawn = to_unit(random()) * proposal.total;  // less than the total
    for (std::size_t i = 0; i < odds_.size(); ++i) move += proposal.sums[i] <= drawn ? 1U : 0U;
  }
  const Arrival arrival = follow(particle, proposal, move);
  particle.position = arrival.position;
  particle.weight = particle.weight * arrival.factor;
  if (!rules_.has_memory()) return;
  particle.span = particle.span.including(arrival.position.cell[0]);
  particle.visited.insert(arrival.position.cell);
}

void GuidedWalk::propose(const Particle& particle, std::size_t stage, Proposal& proposal) const {
  const std::span ratios(proposal.terms.data(), odds_.size());
  std::fill(ratios.begin(), ratios.end(), 1.0);
  guide_.weigh(particle.position.cell, stage, ratios);
  trusts_guide_ ? weigh(odds_, caution(stage), proposal)
                : propose_anywhere(particle, stage, proposal);
}

void GuidedWalk::propose_anywhere(const Particle& particle, std::size_t stage,
                                  Proposal& proposal) const {
  std::array<double, limits::moves> odds;  // only as many as there are moves are set
  auto& ratios = proposal.terms;
  ExtFloat open;
  bool any_redrawn = false;
  proposal.is_true_law = guide_.is_flat();
  for (std::size_t move = 0; move < odds_.size(); ++move) {
    odds[move] = odds_[move];
    model::Position end = particle.position;
    const model::Landing::Kind landing = rules_.attempt(end, move).kind;
    if (landing == model::Landing::blocked && rules_.redraws()) {
      any_redrawn = true;
      ratios[move] = 0;
      continue;
    }
    open += rules_.moves()[move].chance;
    if (landing == model::Landing::blocked) ratios[move] = 1;
    const ExtFloat lives = landing == model::Landing::fatal ? ExtFloat() : spare(particle, end);
    if (lives != ExtFloat(1)) {
      proposal.is_true_law = false;
      odds[move] *= lives.is_zero() ? 0 : std::max(lives.to_double(), 0x1p-100);
    }
    if (guide_.follows_span() && odds[move] > 0)
      ratios[move] *= span_ratio(particle, end.cell[0], stage);
  }
  if (any_redrawn) proposal.open = open;
  weigh(std::span(odds).first(odds_.size()), caution(stage), proposal);
}

Arrival GuidedWalk::follow(const Particle& particle, const Proposal& proposal,
                           std::size_t move) const {
  Arrival arrival{particle.position, spare_of_kill_};
  if (proposal.total == 0) {
    const bool stuck = proposal.open && proposal.open->is_zero();
    arrival.factor = stuck ? spare(particle, particle.position) * spare_of_kill_ : ExtFloat();
    return arrival;
  }
  ExtFloat factor = rules_.moves()[move].chance;
  if (trusts_guide_) {
    // No factor of the guide looks at an axis that wraps, so those coordinates can run on.
    arrival.position.cell = model::shifted(particle.position.cell, rules_.moves()[move].delta);
  } else {
    rules_.attempt(arrival.position, move);
    if (proposal.is_true_law) return arrival;
    factor = factor * spare(particle, arrival.position);
  }
  factor = factor * ExtFloat(proposal.total / proposal.terms[move]);
  arrival.factor = (proposal.open ? factor / *proposal.open : factor) * spare_of_kill_;
  return arrival;
}

}  // namespace sojourn::simulate
