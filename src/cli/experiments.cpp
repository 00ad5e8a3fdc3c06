// The commands that work in a results folder: run, validate, merge and report.

#include <fmt/format.h>

#include "cli/context.hpp"
#include "cli/launcher.hpp"
#include "commands/content.hpp"
#include "core/text.hpp"
#include "runner/remote.hpp"
#include "runner/run.hpp"
#include "runner/stored.hpp"
#include "runner/worker.hpp"

namespace sojourn::cli {
namespace {

runner::RunRequest read_request(runner::Mode mode, Context& context) {
  return {mode, context.results_folder(), command::read_shard(context.text("--shard")),
          context.has("--fresh"), context.notify()};
}

/// A rank other than 0 says nothing and writes nothing: rank 0 hears of all that goes wrong.
Status assist(runner::Mode mode, Arguments arguments, runner::Link& link) {
  const auto scheduler = runner::remote_scheduler(link);
  try {
    if (arguments.files == std::vector<std::string>{"-"})
      throw InputError("only rank 0 has standard input, so the config must be a file");
    arguments.options["--quiet"] = "";
    Context context(arguments);
    context.share_machine(link);
    const runner::Experiment experiment = runner::read_experiment(context.config());
    const runner::Plan plan = runner::Procedure::of(mode).plan(experiment, {}, context.execution());
    arguments.interrupts.be_patient();  // the launcher would take its end for a failure
    scheduler->introduce(runner::identity_of(plan, read_request(mode, context)));
    runner::work(*scheduler, experiment, plan, context.execution());
  } catch (const Cancelled&) {
    scheduler->halt(nullptr);
  } catch (...) {
    scheduler->halt(std::current_exception());
  }
  return Status::done;
}

/// The folder is empty if the files could not be written.
Status present(Context& context, const std::filesystem::path& folder, runner::Results results) {
  const bool is_shard = std::holds_alternative<runner::ShardRecord>(results);
  const bool is_run = std::holds_alternative<records::RunRecord>(results);
  const bool is_partial = runner::is_partial(results);
  std::string ending;
  if (is_shard) {
    ending =
        fmt::format(" in {}.\n{}", printable(folder.string()),
                    is_partial ? "" : "Once all are done: sojourn merge FOLDER... --out FOLDER\n");
  } else if (!folder.empty()) {
    const auto file =
        runner::report_file(folder, is_run ? runner::Mode::run : runner::Mode::validate);
    ending = fmt::format("\nReport: {}\n", printable(file.string()));
  }
  return context.print(command::result_of(std::move(results)), ending);
}

std::vector<Option> experiment_options() {
  return {{"--out", "DIR", "Default: results/<the config's name>. Work that is there is reused"},
          {"--shard", "I/N", "Do only the Ith of N shares, for `merge` to join"},
          {"--fresh", "", "Discard what the folder holds"},
          {"--no-mpi", "", "Work alone, even under an MPI launcher, as one task of many"}};
}

Status run_on_ranks(runner::Mode mode, const Arguments& arguments) {
  const std::unique_ptr<runner::Link> link =
      arguments.options.contains("--no-mpi") ? nullptr : join_launcher();
  if (link && link->rank() > 0) return assist(mode, arguments, *link);
  std::optional<runner::Server> server;
  if (link) server.emplace(*link);

  Context context(arguments);
  if (link) context.share_machine(*link);
  context.expect_long_work(
      "fewer walkers or points, a coarser precision, or --shard on several machines");
  runner::RunRequest request = read_request(mode, context);
  request.guides_from = context.text("--guides-from");
  request.server = server ? &*server : nullptr;
  request.rescue = [&](const runner::Results& found) {
    if (!std::holds_alternative<runner::ShardRecord>(found)) present(context, {}, found);
  };
  input::Config& config = context.config();
  request.before_storing = [&] { arguments.interrupts.be_patient(); };
  runner::Results results = runner::run_into(request, config, context.execution());
  const bool is_partial = runner::is_partial(results);
  const Status status = present(context, request.folder, std::move(results));
  if (!is_partial) return status;
  context.warn(fmt::format("The work so far is stored; the same command{} resumes it.",
                           request.fresh ? " without --fresh" : ""));
  throw Cancelled();
}

Status merge(const Arguments& arguments) {
  Context context(arguments);
  const std::optional<std::string> folder = context.text("--out");
  if (arguments.files.empty() || !folder)
    throw InputError(
        "merge needs the shards' folders and --out, as in: sojourn merge shards/* --out all");
  const runner::MergeRequest request{{arguments.files.begin(), arguments.files.end()},
                                     *folder,
                                     context.has("--fresh"),
                                     context.notify()};
  return present(context, *folder, runner::merge(request, context.execution()));
}

Status redraw(const Arguments& arguments) {
  Context context(arguments);
  if (arguments.files.size() != 1)
    throw InputError("report needs one results folder, as in: sojourn report results/knight");
  const std::filesystem::path folder = arguments.files.front();
  for (runner::Results& results : runner::redraw(folder, context.notify(), context.execution())) {
    present(context, folder, std::move(results));
    if (context.wants_json()) break;
  }
  return Status::done;
}

}  // namespace

Command run_command() {
  std::vector<Option> options = experiment_options();
  options.push_back({"--guides-from", "DIR", "Take the fitted guides from another shard's folder"});
  return {"run",
          "An experiment with its sweep: a report, JSON and CSV",
          {"run experiments/knight.toml", "run experiments/knight.toml --walkers 1e9 --out big",
           "run experiments/knight.toml --walkers 1e12 --shard 2/8 --out shards/2"},
          {"model", "question", "simulate"},
          options,
          [](const Arguments& arguments) { return run_on_ranks(runner::Mode::run, arguments); }};
}

Command validate_command() {
  return {
      "validate",
      "Test the estimators and their intervals against the exact answers",
      {"validate experiments/validation.toml", "validate experiments/wald.toml --replications 200"},
      {"model", "question", "simulate", "validate"},
      experiment_options(),
      [](const Arguments& arguments) { return run_on_ranks(runner::Mode::validate, arguments); }};
}

Command merge_command() {
  return {
      "merge",
      "Join the shards of an experiment",
      {"merge shards/* --out all"},
      {},
      {{"--out", "DIR", "Where the whole goes"}, {"--fresh", "", "Discard what that folder holds"}},
      merge,
      {"DIR", "", "Each shard's folder, in any order"}};
}

Command report_command() {
  return {"report",
          "Redraw a report from stored results, without simulating",
          {"report results/knight"},
          {},
          {},
          redraw,
          {"DIR", "", "A folder that run, validate or merge wrote"}};
}

}  // namespace sojourn::cli
