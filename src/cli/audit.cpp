#include <iostream>

#include "cli/context.hpp"
#include "core/files.hpp"
#include "exact/method.hpp"
#include "input/lifetimes.hpp"
#include "output/file_set.hpp"
#include "output/json.hpp"
#include "report/verdicts.hpp"
#include "runner/experiment.hpp"

namespace sojourn::cli {
namespace {

Status run(const Arguments& arguments) {
  Context context(arguments);
  const auto data = context.text("--lifetimes");
  if (!data)
    throw InputError("audit needs the lifetimes to test, as in: --lifetimes lifetimes.csv");
  input::Config& config = context.config_without_sweep();
  const Walk walk = config.walk();
  const input::LifetimeFile file{*data,
                                 context.text("--column"),
                                 walk.steps(),
                                 context.text("--counts"),
                                 config.csv_layout().decimal,
                                 context.notify()};
  const auto folder = context.output_folder(file.path);
  // A fault in the file should not wait for a long solve. A pipe can be read only once.
  if (std::error_code error;
      exact::operations(walk, {}) > 1e9 && file.path != "-" && !is_other(status(file.path, error)))
    input::read_lifetimes(file, [](std::uint64_t, std::optional<std::uint64_t>) {});
  context.expect_long_work("a smaller board, or fewer steps");
  study::Audit audit = study::audit(
      walk, [&](const input::LifetimeSink& sink) { input::read_lifetimes(file, sink); },
      runner::read_false_alarm_rate(config.settings()), context.execution());
  audit.data_name = file.path.filename().string();
  audit.provenance = config.provenance();
  audit.provenance.flags.push_back("--lifetimes=" + audit.data_name);
  if (file.column) audit.provenance.flags.push_back("--column=" + *file.column);
  if (file.counts) audit.provenance.flags.push_back("--counts=" + *file.counts);
  audit.machine = context.finish();
  const auto write = [&](const std::filesystem::path& drafts) {
    write_file(drafts / "audit.json", [&](std::ostream& out) { output::write_json(out, audit); });
    report::audit_report(audit).write(drafts / "audit.html");
  };
  context.print_after(
      [&] {
        if (folder) output::write_file_set(*folder, "audit", write);
      },
      [&] {
        context.wants_json() ? output::write_json(std::cout, audit)
                             : report::write_text(std::cout, audit);
      });
  return audit.judgement.passed() ? Status::done : Status::rejected;
}

}  // namespace

Command audit_command() {
  return {
      "audit",
      "Test another simulator's lifetimes against the exact law",
      {"audit experiments/ruin.toml --lifetimes mine.csv --out audit"},
      {"model", "validate"},
      {{"--lifetimes", "CSV", "A row for each walker, or lifetime,count rows; - is standard input"},
       {"--column", "NAME", "The lifetimes' column, by name or by number from 1"},
       {"--counts", "NAME", "Likewise for the column that counts walkers, or none"},
       {"--out", "DIR", "Write audit.html and audit.json"}},
      run};
}

}  // namespace sojourn::cli
