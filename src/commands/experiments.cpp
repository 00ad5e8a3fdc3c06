// The commands that work in a results folder: run, validate, merge and report.

#include <fmt/format.h>

#include <ostream>

#include "commands/content.hpp"
#include "core/resources.hpp"
#include "output/json.hpp"
#include "report/run_report.hpp"
#include "report/terminal.hpp"
#include "report/verdicts.hpp"
#include "runner/run.hpp"
#include "runner/stored.hpp"
#include "sojourn/commands/commands.hpp"
#include "sojourn/workflow/run.hpp"

namespace sojourn::command {
namespace {

Result::Point point_of(const records::PointRecord& point) {
  return {"", point.has_answer() ? std::optional(point.estimate) : std::nullopt, point.exact};
}

Result::Point point_of(const study::ValidatedPoint& point) { return {"", {}, point.truth}; }

template <typename Record>
Result::Content content_of(const std::shared_ptr<const Record>& record,
                           report::Page (*draw)(const Record&)) {
  return {
      .write_json = [record](std::ostream& out) { output::write_json(out, *record); },
      .write_text = [record](std::ostream& out) { report::write_text(out, *record); },
      .page = [record, draw] { return draw(*record); },
      .page_is_report = true,
      .points =
          [record] {
            std::vector<Result::Point> points;
            for (const auto& point : record->points) {
              points.push_back(point_of(point));
              points.back().parameters = record->sweep.describe(points.size() - 1);
            }
            return points;
          },
  };
}

const std::filesystem::path& folder_of(const Output& output) {
  if (!output.folder) throw InputError("this command needs a results folder");
  return *output.folder;
}

/// Throws Cancelled if it was stopped.
Result run_to_end(const runner::RunRequest& request, input::Config config,
                  const Execution& execution) {
  runner::Results results = runner::run_into(request, config, execution);
  if (runner::is_partial(results)) throw Cancelled();
  return result_of(std::move(results));
}

Result run_to_end(runner::Mode mode, const Config& given, const RunFlags& flags,
                  const Output& output, const Execution& execution) {
  runner::RunRequest request{mode, folder_of(output), read_shard(flags.shard), flags.fresh,
                             output.notify};
  request.guides_from = flags.guides_from;
  if (output.rescue)
    request.rescue = [&](const runner::Results& found) { output.rescue(result_of(found)); };
  return run_to_end(request, {ConfigAccess::get(given), {memory_limit(execution), output.notify}},
                    execution);
}

Result run_to_end(runner::Mode mode, const RunOptions& options, const Execution& execution) {
  ConfigSource source = input::source_of(input::load_config(options.config));
  source.walk = options.walk;
  return run_to_end({mode, options.folder, {}, options.fresh, options.notify, options.estimators},
                    {std::move(source), {memory_limit(execution), options.notify}}, execution);
}

}  // namespace

Result result_of(runner::Results results) {
  if (auto* run = std::get_if<records::RunRecord>(&results)) {
    const auto record = std::make_shared<const records::RunRecord>(std::move(*run));
    Result::Content content = content_of(record, report::run_report);
    content.warnings = record->points[record->featured].estimate.warnings;
    return make_result(std::move(content));
  }
  if (auto* validation = std::get_if<study::Validation>(&results)) {
    const auto record = std::make_shared<const study::Validation>(std::move(*validation));
    Result::Content content = content_of(record, report::validation_report);
    content.judgement = {record, &record->judgement};
    return make_result(std::move(content));
  }
  const auto record = std::get<runner::ShardRecord>(results);
  return make_result({
      .write_json =
          [record](std::ostream& out) {
            output::write_json(out, record.shard, record.partial, record.machine);
          },
      .write_text =
          [record](std::ostream& out) {
            out << fmt::format("Shard {}/{} is {}", record.shard.index, record.shard.count,
                               record.partial ? "partly done, and stored" : "stored");
          },
  });
}

Result run(const Config& config, const RunFlags& flags, const Output& output,
           const Execution& execution) {
  return run_to_end(runner::Mode::run, config, flags, output, execution);
}

Result validate(const Config& config, const RunFlags& flags, const Output& output,
                const Execution& execution) {
  return run_to_end(runner::Mode::validate, config, flags, output, execution);
}

Result merge(const std::vector<std::filesystem::path>& shards, const RunFlags& flags,
             const Output& output, const Execution& execution) {
  if (shards.empty()) throw InputError("merge needs the shards' folders");
  return result_of(
      runner::merge({shards, folder_of(output), flags.fresh, output.notify}, execution));
}

std::vector<Result> report(const Output& output, const Execution& execution) {
  std::vector<Result> found;
  for (runner::Results& results : runner::redraw(folder_of(output), output.notify, execution))
    found.push_back(result_of(std::move(results)));
  return found;
}

}  // namespace sojourn::command

namespace sojourn {

void run_experiment(const RunOptions& options, const Execution& execution) {
  command::run_to_end(runner::Mode::run, options, execution);
}

bool validate_experiment(const RunOptions& options, const Execution& execution) {
  return command::run_to_end(runner::Mode::validate, options, execution).passed();
}

}  // namespace sojourn
