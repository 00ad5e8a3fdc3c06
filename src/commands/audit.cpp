#include "commands/call.hpp"
#include "core/files.hpp"
#include "model/model.hpp"
#include "output/file_set.hpp"
#include "output/json.hpp"
#include "output/run_tables.hpp"
#include "report/verdicts.hpp"
#include "runner/experiment.hpp"

namespace sojourn::command {
namespace {

/// What the audits of all kinds of data share.
class AuditCall {
 public:
  /// `flag` is the one that names the file, whose path is empty for an array.
  AuditCall(const Config& config, std::string flag, input::AuditFile file, const Output& output,
            const Execution& execution)
      : call_(config, output, execution), flag_(std::move(flag)), file_(std::move(file)) {
    const input::Settings settings = call_.config().settings();
    const bool has_question = flag_ == "--estimates";
    const input::Question question =
        has_question ? call_.config().question(settings)
                     : input::Question{call_.config().walk(input::Horizon::optional)};
    job = {question.walk, {.confidence = runner::read_confidence(settings), .exit = question.exit}};
    call_.check_horizon(job->walk);
    if (!has_question && model_of(job->walk).ended_at_start() != Rational())
      throw InputError(
          "an audit takes lifetimes from 1, but some walkers end at step 0; start off the exits");
    file_.horizon = settings.find("steps") != nullptr || job->walk.steps() > 0
                        ? std::optional(job->walk.steps())
                        : std::nullopt;
    file_.csv = call_.config().csv_layout();
    file_.notify = call_.notify();
    model = {file_.horizon, [this](std::uint64_t steps) { return walk_to(steps); },
             runner::read_false_alarm_rate(settings)};
    folder_ = call_.open_folder(file_.path);
  }

  [[nodiscard]] const input::AuditFile& file() const { return file_; }

  /// `columns` says which were used.
  Result finish(study::Audit audit, std::string columns) {
    const auto found = std::make_shared<study::Audit>(std::move(audit));
    found->columns = std::move(columns);
    found->data_name = file_.path.empty() ? "the array" : file_.path.filename().string();
    found->provenance = call_.config().record().provenance;
    std::vector<std::string>& flags = found->provenance.flags;
    flags.push_back(flag_ + '=' + found->data_name);
    if (file_.column) flags.push_back("--column=" + *file_.column);
    if (file_.counts) flags.push_back("--counts=" + *file_.counts);
    if (file_.status) flags.push_back("--status=" + *file_.status);
    found->machine = call_.machine();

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
      if (found->estimates.points.empty()) return;
      output::write_performance(drafts / "performance.csv", found->estimates);
      write_file(drafts / "performance.tex",
                 [&](std::ostream& out) { out << report::performance_in_latex(found->estimates); });
    };
    return call_.finish(
        [&] {
          if (folder_) output::write_file_set(*folder_, "audit", write);
        },
        [&] { return Result(result); });
  }

  std::optional<simulate::Job> job;
  study::AuditedModel model;

 private:
  Walk walk_to(std::uint64_t steps) {
    if (steps == job->walk.steps()) return job->walk;
    if (auto other = model_of(job->walk).with_horizon(steps)) return walk_of(std::move(other));
    input::Config changed(call_.config(), {});
    changed.override_with({{input::find_key("steps"), std::to_string(steps)}});
    return changed.walk();
  }

  Call call_;
  std::string flag_;
  input::AuditFile file_;
  std::unique_ptr<output::Folder> folder_;
};

}  // namespace

Result audit(const Config& config, const std::variant<LifetimesInFile, LifetimesInMemory>& data,
             const Output& output, const Execution& execution) {
  const auto* arrays = std::get_if<LifetimesInMemory>(&data);
  const LifetimesInFile file =
      arrays != nullptr ? LifetimesInFile() : std::get<LifetimesInFile>(data);
  AuditCall call(
      config, "--lifetimes",
      {.path = file.path, .column = file.column, .counts = file.counts, .status = file.status},
      output, execution);
  std::string columns;
  const auto read = [&](const input::LifetimeSink& sink) {
    if (arrays != nullptr)
      return input::read_lifetimes(arrays->lifetimes, arrays->counts, call.model.horizon, sink);
    columns = input::read_lifetimes(call.file(), sink);
  };
  study::Audit found = study::audit_lifetimes(call.model, read, execution);
  return call.finish(std::move(found), columns);
}

Result audit(const Config& config, const SurvivorsInFile& data, const Output& output,
             const Execution& execution) {
  AuditCall call(config, "--survivors",
                 {.path = data.path, .column = data.column, .counts = data.counts}, output,
                 execution);
  const input::SurvivorTable table = input::read_survivors(call.file());
  return call.finish(study::audit_survivors(call.model, table, execution), table.columns);
}

Result audit(const Config& config, const EstimatesInFile& data, const Output& output,
             const Execution& execution) {
  AuditCall call(config, "--estimates", {.path = data.path, .column = data.column}, output,
                 execution);
  std::string columns;
  const auto read = [&](const auto& sink) { columns = input::read_estimates(call.file(), sink); };
  study::Audit found =
      study::audit_estimates(*call.job, read, call.model.false_alarm_rate, execution);
  return call.finish(std::move(found), columns);
}

}  // namespace sojourn::command
