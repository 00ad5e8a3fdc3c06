#include "model/generator.hpp"

#include "core/text.hpp"
#include "model/checks.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::model {

const Transition<ExtFloat>& draw_transition(const Transitions<ExtFloat>& row, double uniform) {
  for (const Transition<ExtFloat>& one : row) {
    if ((uniform -= one.chance.to_double()) < 0) return one;
  }
  // What rounding leaves over must not go to an outcome that is all but impossible.
  return *std::ranges::max_element(row, std::less<>(), &Transition<ExtFloat>::chance);
}

void Generator::deaths(const Point& from, Transitions<ExtFloat>& out) const {
  transitions(from, out);
  std::erase_if(out, [](const Transition<ExtFloat>& one) { return one.survives(); });
  for (Transition<ExtFloat>& one : out) one.target = one.landed ? one.target : from;
}

}  // namespace sojourn::model

namespace sojourn {

const model::Generator& generator_of(const Walk& walk) {
  if (const model::Generator* truth = model_of(walk).truth()) return *truth;
  throw InputError("the model " + quote(model_of(walk).describe()) +
                   " lists no transitions, so it has no exact answer; use simulate, or give its "
                   "class `transitions`");
}

const model::Generator& stepped_generator_of(const Walk& walk) {
  model::check_steps(walk.steps());
  return generator_of(walk);
}

}  // namespace sojourn
