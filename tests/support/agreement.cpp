#include "support/agreement.hpp"

#include "model/model.hpp"
#include "simulate/fast_paths.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace sojourn::test {
namespace {

/// The deaths by exit, and last the survivors.
std::vector<std::uint64_t> walk_without_table(const model::Model& model, std::uint64_t walkers,
                                              const Execution& execution) {
  simulate::Tally tally(model.steps(), {.law = true});
  Progress progress(execution, 0);
  simulate::Block block(simulate::BlockRandom({1, model.fingerprint()}, 0), walkers, progress);
  const std::uint64_t survivors = simulate::tableless_engine(model, execution)(block, tally);
  tally.exit_counts.resize(model.exit_names().size());
  tally.exit_counts.back() = survivors;
  return tally.exit_counts;
}

}  // namespace

Truth solved(const Walk& walk) {
  Truth truth{exact_survival(walk).survival.to_double()};
  for (const ExitChance& exit : exact_law(walk).exits)
    truth.exits[exit.name] = exit.chance.to_double();
  return truth;
}

void require_simulators_agree(const Walk& walk, const Truth& truth, std::uint64_t walkers) {
  const auto require_exit = [&](const std::string& name, std::uint64_t count) {
    CAPTURE(name, count);
    REQUIRE(plausible({count, walkers}, truth.exits.contains(name) ? truth.exits.at(name) : 0));
  };
  for (const Method method : {Method::plain, Method::reference}) {
    const SimulationOptions options{.walkers = walkers, .law = true, .method = method};
    const Estimate estimate = simulate_survival(walk, options, {1});
    CAPTURE(method, estimate.survivors, truth.survival);
    REQUIRE(plausible({estimate.survivors, walkers}, truth.survival));
    for (const ExitShare& exit : estimate.law->exits) require_exit(exit.name, exit.share.count);
    for (const Kernel kernel :
         method == Method::plain ? Kernel::available() : std::vector<Kernel>()) {
      const Estimate other = simulate_survival(walk, options, {3, kernel});
      REQUIRE(
          (other.survivors == estimate.survivors && other.walker_steps == estimate.walker_steps));
    }
  }

  const model::Model& model = model_of(walk);
  const std::vector<std::uint64_t> counts = walk_without_table(model, walkers, {});
  CAPTURE(counts, truth.survival);
  REQUIRE(plausible({counts.back(), walkers}, truth.survival));
  for (std::size_t exit = 0; exit + 1 < counts.size(); ++exit)
    require_exit(model.exit_names()[exit], counts[exit]);
  // With no memory to spare, formulas are worked out at each step.
  for (const Kernel kernel : Kernel::available())
    REQUIRE(walk_without_table(model, walkers, {.kernel = kernel, .memory_limit = 1}) == counts);
}

}  // namespace sojourn::test
