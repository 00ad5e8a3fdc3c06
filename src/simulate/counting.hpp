#pragma once

#include "model/model.hpp"
#include "simulate/batches/executor.hpp"
#include "simulate/tally.hpp"
#include "sojourn/simulate/survival.hpp"

namespace sojourn::simulate {

/// Whether the number of walkers may depend on what becomes of them.
bool stops_adaptively(const Walk& walk, const SimulationOptions& options);

/// The streams of a method that counts survivors.
constexpr Use use_of(Method method) {
  if (method == Method::reference) return Use::reference;
  return method == Method::leap ? Use::leap : Use::plain;
}

struct Count {
  Tally tally;
  /// False if some sums were missing.
  bool complete = true;
};

/// Counts blocks in order until the walkers, the precision or the budget is reached. The block that
/// would overrun the budget is not counted, so the tally may be of no walkers.
Count count_survivors(const Walk& walk, const SimulationOptions& options, Use use,
                      const Executor& executor);

/// The survivors among the walkers numbered from `begin` to before `end`. Each must be the first
/// of a segment, or the number of walkers.
std::uint64_t survivors_among(const Counts& counts, std::uint64_t begin, std::uint64_t end);

/// Walks blocks of plain walkers on the fastest engine that suits the walk. With an exit as the
/// question, those that leave by it count as the survivors. It refers to the model.
Sampler block_sampler(const model::Model& model, const SimulationOptions& options,
                      const Series& series, const Execution& execution);

/// A guess at the time for a plain walker that lives to the horizon.
double nanoseconds_per_walker(const model::Model& model, Method method);

}  // namespace sojourn::simulate
