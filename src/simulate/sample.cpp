#include "sojourn/simulate/sample.hpp"

#include <algorithm>
#include <atomic>

#include "core/progress.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "core/thread_pool.hpp"
#include "model/checks.hpp"
#include "model/model.hpp"
#include "simulate/random.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn {
namespace {

using namespace simulate;

/// Walkers that share a stream. It is part of every seeded result.
constexpr std::uint64_t block_size = 256;

class WalkerSampler {
 public:
  WalkerSampler(const model::Model& model, const SampleOptions& options, const Execution& execution)
      : model_(model),
        options_(options),
        execution_(execution),
        make_population_(model.populations(execution)),
        progress_(execution, static_cast<double>(options.walkers)) {}

  void walk_block(std::uint64_t block, WalkerSample& sample) {
    Random random =
        BlockRandom({options_.seed, model_.fingerprint(), Purpose::single_walkers}, block)
            .stream(Stream::moves);
    const std::unique_ptr<model::Population> population = make_population_();
    const std::array<model::Population::Slot, 1> slot{0};
    const auto take_step = [&] {
      model::Fate fate;
      population->advance(slot, 1, random, {&fate, 1});
      return fate.exit == model::no_exit ? std::nullopt : std::optional(fate.exit);
    };
    const std::uint64_t end = std::min(options_.walkers, (block + 1) * block_size);
    const std::uint64_t horizon = model_.steps();
    for (std::uint64_t walker = block * block_size; walker < end; ++walker) {
      population->start(slot, random);
      std::optional<std::uint32_t> exit;
      std::uint64_t step = 0;
      if (model_.has_ended(cell_in(*population, 0))) exit = take_step();
      for (; !exit && step <= horizon; ++step) {
        if (walker < sample.paths.size()) extend(sample.paths[walker], cell_in(*population, 0));
        if (step < horizon) exit = take_step();
        if (step % 4096 == 4095) check_stop(execution_);
      }
      sample.lifetimes[walker] = step;
      sample.exits[walker] =
          exit.value_or(static_cast<std::uint32_t>(sample.exit_names.size() - 1));
    }
    progress_.advance(static_cast<double>(end - block * block_size));
  }

 private:
  void extend(std::vector<std::int64_t>& path, const model::Point& cell) {
    const std::size_t before = path.capacity();
    path.insert(path.end(), cell.data(), cell.data() + model_.walker_axes());
    if (path.capacity() == before) return;
    const std::size_t numbers = path_numbers_ += path.capacity() - before;
    // A path that grows is held three times over for a moment.
    require_memory(static_cast<double>(3 * numbers * sizeof(std::int64_t)),
                   {.memory_limit = memory_limit_}, "keeping the paths",
                   "keep fewer, or take fewer steps");
  }

  const model::Model& model_;
  SampleOptions options_;
  const Execution& execution_;
  std::uint64_t memory_limit_ = memory_limit(execution_);
  model::PopulationMaker make_population_;
  Progress progress_;
  std::atomic<std::size_t> path_numbers_ = 0;
};

}  // namespace

WalkerSample sample_walkers(const Walk& walk, const SampleOptions& options,
                            const Execution& execution) {
  model::check_steps(walk.steps());
  const model::Model& model = model_of(walk);
  if (options.paths > 0 && model.walker_axes() == 0)
    throw InputError("paths: the states of a model of your own have no coordinates; ask for none");
  const std::uint64_t paths = std::min(options.paths, options.walkers);
  require_memory(12 * static_cast<double>(options.walkers) + 24 * static_cast<double>(paths),
                 execution, "keeping " + counted(options.walkers, "walker"),
                 "keep fewer, or let simulate count them");
  WalkerSample sample{std::vector<std::uint64_t>(options.walkers),
                      std::vector<std::uint32_t>(options.walkers), model.exit_names(),
                      model.walker_axes(), std::vector<std::vector<std::int64_t>>(paths)};
  sample.exit_names.back().clear();
  WalkerSampler sampler(model, options, execution);
  ThreadPool(execution).for_each((options.walkers + block_size - 1) / block_size,
                                 [&](std::uint64_t block, std::uint64_t end, unsigned) {
                                   for (; block < end; ++block) sampler.walk_block(block, sample);
                                 });
  return sample;
}

}  // namespace sojourn
