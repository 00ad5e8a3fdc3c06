#include "simulate/options.hpp"

#include <fmt/format.h>

#include "core/field_error.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "model/goal.hpp"

namespace sojourn::simulate {
namespace {

void check_count(const char* field, std::optional<std::uint64_t> count, std::uint64_t most) {
  if (count == 0) throw FieldError(field, "0 is too few; there must be at least 1");
  if (count > most) {
    throw FieldLimitError(
        field, fmt::format("{} is past the limit of {}", with_commas(*count), with_commas(most)));
  }
}

}  // namespace

void check_options(const Walk& walk, const SimulationOptions& options) {
  check_count("walkers", options.walkers, limits::walkers);
  check_count("population", options.population, limits::population);
  check_count("replicates", options.replicates, limits::walkers / options.population.value_or(1));
  if (options.precision && !(*options.precision > 0 && *options.precision < 1)) {
    throw FieldError("precision",
                     fmt::format("{} is not a relative half-width, which lies strictly between 0 "
                                 "and 1; 0.01 asks for 1%",
                                 *options.precision));
  }
  static_cast<void>(model::Goal(model_of(walk), options.exit));
  if (options.exit && options.estimator)
    throw FieldError("exit", "an estimator of your own estimates survival, not an exit");
  if (options.exit && options.exit->ever && counts_survivors(options.method))
    throw FieldError(
        "method",
        fmt::format("{} needs a horizon; give steps, or use auto, importance or splitting",
                    name_of(options.method)));
  if (options.exit && options.exit->ever && model_of(walk).has_memory())
    throw FieldError("exit", "a walk with memory needs a horizon; give steps");
  const bool splits = options.method == Method::splitting || options.method == Method::automatic;
  const std::uint64_t walkers = splits ? options.population.value_or(1) : 1;
  if (options.max_steps &&
      *options.max_steps < std::max<std::uint64_t>(1, walkers * walk.steps())) {
    throw FieldError("max_steps",
                     fmt::format("{} is too few for {} to take {}", with_commas(*options.max_steps),
                                 counted(walkers, "walker"), counted(walk.steps(), "step")));
  }
}

}  // namespace sojourn::simulate
