#include "commands/call.hpp"
#include "core/files.hpp"
#include "exact/method.hpp"
#include "input/lifetimes.hpp"
#include "output/file_set.hpp"
#include "output/json.hpp"
#include "report/verdicts.hpp"
#include "runner/experiment.hpp"

namespace sojourn::command {

Result audit(const Config& config, const std::variant<LifetimesInFile, LifetimesInMemory>& data,
             const Output& output, const Execution& execution) {
  Call call(config, output, execution);
  const Walk walk = call.config().walk();
  call.check_horizon(walk);
  if (model_of(walk).ended_at_start() != Rational())
    throw InputError(
        "an audit takes lifetimes from 1, but some walkers end at step 0; start off the exits");
  const auto* file = std::get_if<LifetimesInFile>(&data);
  const auto read = [&](const input::LifetimeSink& sink) {
    if (const auto* arrays = std::get_if<LifetimesInMemory>(&data))
      return input::read_lifetimes(arrays->lifetimes, arrays->counts, walk.steps(), sink);
    input::read_lifetimes({file->path, file->column, walk.steps(), file->counts,
                           call.config().csv_layout(), call.notify()},
                          sink);
  };
  const auto folder = call.open_folder(file != nullptr ? file->path : "");
  // A fault in the data should not wait for a long solve. A pipe can be read only once.
  std::error_code error;
  const bool is_pipe =
      file != nullptr && (file->path == "-" || is_other(status(file->path, error)));
  if (!is_pipe && exact::operations(walk, {}) > 1e9)
    read([](std::uint64_t, std::optional<std::uint64_t>) {});

  const auto found = std::make_shared<study::Audit>(
      study::audit(walk, read, runner::read_false_alarm_rate(call.config().settings()), execution));
  found->data_name = file != nullptr ? file->path.filename().string() : "the array";
  found->provenance = call.config().record().provenance;
  std::vector<std::string>& flags = found->provenance.flags;
  flags.push_back("--lifetimes=" + found->data_name);
  if (file != nullptr && file->column) flags.push_back("--column=" + *file->column);
  if (file != nullptr && file->counts) flags.push_back("--counts=" + *file->counts);
  found->machine = call.machine();

  const Result result = make_result({
      .write_json = [found](std::ostream& out) { output::write_json(out, *found); },
      .write_text = [found](std::ostream& out) { report::write_text(out, *found); },
      .page = [found] { return report::audit_report(*found); },
      .page_is_report = true,
      .judgement = {found, &found->judgement},
  });
  const auto write = [&](const std::filesystem::path& drafts) {
    write_file(drafts / "audit.json", [&](std::ostream& out) { result.write_json(out); });
    report::audit_report(*found).write(drafts / "audit.html");
  };
  return call.finish(
      [&] {
        if (folder) output::write_file_set(*folder, "audit", write);
      },
      [&] { return Result(result); });
}

}  // namespace sojourn::command
