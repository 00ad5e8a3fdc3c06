#include "sojourn/simulate/sample.hpp"

#include <algorithm>
#include <atomic>

#include "core/progress.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "core/thread_pool.hpp"
#include "simulate/fast_paths.hpp"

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
        stepper_(make_scalar_stepper(model, execution)),
        progress_(execution, static_cast<double>(options.walkers)) {}

  void walk_block(std::uint64_t block, WalkerSample& sample) {
    Xoshiro random = BlockRandom({options_.seed, model_.fingerprint(), Use::single_walkers}, block)
                         .stream(Stream::moves);
    ScalarStepper::State state;
    const std::uint64_t end = std::min(options_.walkers, (block + 1) * block_size);
    const std::uint64_t horizon = model_.steps();
    for (std::uint64_t walker = block * block_size; walker < end; ++walker) {
      stepper_->begin(state, random);
      std::optional<std::uint32_t> exit;
      std::uint64_t step = 0;
      if (model_.has_ended(state.position.cell)) exit = stepper_->step(state, random);
      for (; !exit && step <= horizon; ++step) {
        if (walker < sample.paths.size()) extend(sample.paths[walker], state.position.cell);
        if (step < horizon) exit = stepper_->step(state, random);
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
    path.insert(path.end(), cell.data(), cell.data() + model_.axes());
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
  std::unique_ptr<ScalarStepper> stepper_;
  Progress progress_;
  std::atomic<std::size_t> path_numbers_ = 0;
};

}  // namespace

WalkerSample sample_walkers(const Walk& walk, const SampleOptions& options,
                            const Execution& execution) {
  const model::Model& model = stepped_model_of(walk);
  const std::uint64_t paths = std::min(options.paths, options.walkers);
  require_memory(12 * static_cast<double>(options.walkers) + 24 * static_cast<double>(paths),
                 execution, "keeping " + counted(options.walkers, "walker"),
                 "keep fewer, or let simulate count them");
  WalkerSample sample{std::vector<std::uint64_t>(options.walkers),
                      std::vector<std::uint32_t>(options.walkers), model.exit_names(), model.axes(),
                      std::vector<std::vector<std::int64_t>>(paths)};
  sample.exit_names.back().clear();
  WalkerSampler sampler(model, options, execution);
  ThreadPool(execution).for_each((options.walkers + block_size - 1) / block_size,
                                 [&](std::uint64_t block, std::uint64_t end, unsigned) {
                                   for (; block < end; ++block) sampler.walk_block(block, sample);
                                 });
  return sample;
}

}  // namespace sojourn
