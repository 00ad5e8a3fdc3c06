#include "runner/run.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "core/files.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "output/json.hpp"

#include "output/array_files.hpp"
#include "output/file_set.hpp"
#include "runner/procedure.hpp"
#include "runner/store/checkpoint_writer.hpp"
#include "runner/worker.hpp"
#include "simulate/options.hpp"

namespace sojourn::runner {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// For results whose store is gone. The earliest have no digest, and are told by their config.
void require_same_results(const Folder& folder, const Plan& plan) {
  const fs::path results = json_file(folder.path(), plan.mode);
  if (!exists(results)) return;
  if (const std::optional<output::ResultsHead> head = output::read_results_head(results)) {
    const input::Provenance& found = head->provenance;
    const input::Provenance& ours = plan.provenance;
    if (found.digest.empty() ? found.config_text == ours.config_text && found.flags == ours.flags
                             : found.digest == ours.digest)
      return;
  }
  throw InputError(fmt::format(
      "{}: is from a different experiment, or another config or flags, with no stored work to "
      "extend. Nothing was changed. Choose another --out, or give --fresh to replace it.",
      printable(results.string())));
}

InputFiles files_to_copy(const input::Config& config, const Plan& plan) {
  InputFiles files;
  for (const auto& [typed, file] : config.record().files) {
    if (is_regular_file(file)) {
      files[name_of_copy(typed)] = file;
    } else if (plan.shard.count > 1) {
      throw InputError(printable(file.string()) +
                       ": a shard's map or chain must be a file, since merge needs a copy");
    }
  }
  for (const auto& [typed, array] : config.named_arrays()) files[name_of_copy(typed)] = array;
  return files;
}

void copy_inputs(const Folder& folder, Mode mode, const InputFiles& inputs, bool fresh,
                 FileChanges& changes) {
  const fs::path copies = input_copies(folder.path(), mode);
  const fs::path draft = copies / "draft";
  std::error_code error;
  for (const auto& [name, source] : inputs) {
    const fs::path* file = std::get_if<fs::path>(&source);
    if (file != nullptr &&
        output::checksum_of(copies / name) == output::checksum_of(fs::canonical(*file)))
      continue;
    changes.make_folder(copies);
    fs::remove(draft, error);
    changes.watch(draft);
    if (file != nullptr) {
      fs::copy_file(*file, draft, error);
      check_written(copies / name, error);
    } else {
      output::write_array(draft, std::get<input::NamedArray>(source));
    }
    File(draft, O_RDONLY).sync();
    changes.replace(draft, copies / name);
    File(copies, O_RDONLY | O_DIRECTORY).sync();
  }
  for (const fs::path& copy : std::vector<fs::path>(fs::directory_iterator(copies, error), {})) {
    if (fresh && !inputs.contains(copy.filename()) && !folder.is_input(copy)) changes.remove(copy);
  }
}

/// Does the work and stores it. It returns the walkers that it drew, and whether all is done.
std::pair<std::uint64_t, bool> fill_store(Store& store, const RunRequest& request,
                                          const Experiment& experiment, const Plan& plan,
                                          const Execution& execution) {
  LocalScheduler scheduler(plan, store.cache());
  {
    const CheckpointWriter writer(store, scheduler);
    const std::jthread service =
        request.server != nullptr ? request.server->serve(scheduler) : std::jthread();
    work(scheduler, experiment, plan, execution);
  }
  explain_write_failure([&] { store.append(store.cache().take_changes()); });
  if (scheduler.failure()) std::rethrow_exception(scheduler.failure());
  return {scheduler.walkers_drawn(), scheduler.is_done()};
}

void describe_start(const Folder& folder, const Plan& plan, const ResultCache& cache) {
  const auto count = [&](auto holds) {
    return static_cast<std::uint64_t>(std::ranges::count_if(plan.points, holds));
  };
  if (const auto begun =
          count([&](const PlannedPoint& item) { return cache.has_sums(item.streams); });
      begun > 0) {
    folder.note(fmt::format("Resuming from {}, which has work for {} of {}.", folder.name(),
                            with_commas(begun), counted(plan.points.size(), "point")));
  }
  if (const auto whole = count([](const PlannedPoint& item) { return item.adaptive; });
      whole > 0 && plan.shard.count > 1) {
    folder.note(
        fmt::format("A point that stops at a precision, or at max_steps, cannot be sharded, so it "
                    "goes whole to one shard. This sweep has {}.",
                    with_commas(whole)));
  }
}

}  // namespace

void adopt_plan(const Folder& folder, Store& store, const Plan& plan, const InputFiles& inputs,
                bool fresh, FileChanges& changes) {
  if (!fresh && !store.plan()) require_same_results(folder, plan);
  store.require_extension(plan);
  explain_write_failure([&] {
    remove_drafts(journal_file(folder.path(), plan.mode));
    copy_inputs(folder, plan.mode, inputs, fresh, changes);
    changes.watch(journal_file(folder.path(), plan.mode));
    store.begin(plan);
  });
}

Hash identity_of(const Plan& plan, const RunRequest& request) {
  return key_of(plan.digest(), request.shard.index, request.shard.count,
                (fs::weakly_canonical(fs::absolute(request.folder)) / "").string());
}

Results run_into(const RunRequest& request, input::Config& config, const Execution& execution) {
  const auto started = Clock::now();
  const Experiment experiment = read_experiment(config, request.estimators, execution);
  const Procedure& procedure = Procedure::of(request.mode);
  const Plan plan = procedure.plan(experiment, request.shard, execution);
  if (request.server != nullptr) request.server->require_agreement(identity_of(plan, request));
  const InputFiles inputs = files_to_copy(config, plan);
  std::vector<KeyedResult> guides;
  if (request.guides_from) guides = read_fitted_guides(*request.guides_from, plan);
  if (request.before_storing) request.before_storing();
  check_stop(execution);
  Folder folder(request.folder, Folder::Access::write_store, request.notify);
  folder.set_inputs(config.inputs());
  for (const std::string& note : simulate::note_unused_options(experiment.jobs)) folder.note(note);
  Store store(folder, request.mode, request.fresh);
  FileChanges changes(earlier_store(folder.path(), request.mode));
  adopt_plan(folder, store, plan, inputs, request.fresh, changes);
  describe_start(folder, plan, store.cache());
  for (KeyedResult& guide : guides) {
    if (!store.cache().is_settled(guide.key)) store.cache().record(std::move(guide));
  }

  std::optional<Results> results;
  const auto is_worth_keeping = [&, begun = Clock::now()] {
    return Clock::now() - begun > std::chrono::seconds(10) || !folder.is_in_place();
  };
  try {
    const auto [walkers, done] = fill_store(store, request, experiment, plan, execution);
    const Execution unstoppable{execution.threads, execution.kernel, execution.memory_limit};
    const bool whole = plan.shard.count == 1;
    if (whole && !done)
      procedure.estimate_from_sums(plan, store.cache(),
                                   Clock::now() + std::chrono::milliseconds(200));
    results = whole ? procedure.assemble(plan, store.cache()) : ShardRecord{plan.shard, !done, {}};

    records::MachineFacts machine = machine_facts(execution, started);
    machine.ranks = request.server != nullptr ? request.server->ranks() : 1;
    machine.walkers_drawn = walkers;
    set_machine(*results, machine);
    explain_write_failure([&] {
      store.end({machine, !is_partial(*results)});
      write_results(folder, plan.mode, *results, unstoppable);
    });
  } catch (const std::exception& error) {
    // After a mere failure the work stays, unless it has taken the place of other work.
    const bool is_refusal = dynamic_cast<const InputError*>(&error) != nullptr ||
                            dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    if (is_worth_keeping() || (!is_refusal && !request.fresh)) changes.keep();
    if (results && request.rescue) request.rescue(*results);
    throw;
  } catch (...) {  // from a user's model
    if (is_worth_keeping() || !request.fresh) changes.keep();
    throw;
  }
  changes.keep();
  return std::move(*results);
}

}  // namespace sojourn::runner
