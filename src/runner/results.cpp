#include "runner/results.hpp"

#include <array>
#include <ctime>
#include <ostream>

#include "core/files.hpp"
#include "core/resources.hpp"
#include "core/thread_pool.hpp"
#include "output/file_set.hpp"
#include "output/json.hpp"
#include "output/run_tables.hpp"
#include "report/run_report.hpp"
#include "report/verdicts.hpp"

namespace sojourn::runner {

namespace fs = std::filesystem;

records::MachineFacts machine_facts(const Execution& execution,
                                    std::chrono::steady_clock::time_point started) {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> date{};
  const std::size_t length =
      std::strftime(date.data(), date.size(), "%FT%TZ", gmtime_r(&now, &parts));
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count(),
          thread_count(execution), execution.kernel.name(), std::string(date.data(), length)};
}

void set_machine(Results& results, const records::MachineFacts& machine) {
  std::visit([&](auto& record) { record.machine = machine; }, results);
}

bool is_partial(const Results& results) {
  return std::visit([](const auto& record) { return record.partial; }, results);
}

fs::path json_file(const fs::path& folder, Mode mode) {
  return folder / Procedure::of(mode).files().json;
}

fs::path report_file(const fs::path& folder, Mode mode) {
  return folder / Procedure::of(mode).files().report;
}

namespace {

void write_files(const fs::path& folder, const Results& results, const Execution& execution) {
  std::vector<std::function<void()>> writers;
  const auto add_file = [&](const fs::path& path, const std::function<void(std::ostream&)>& write) {
    writers.emplace_back([=] { write_file(path, write); });
  };
  if (const auto* run = std::get_if<records::RunRecord>(&results)) {
    add_file(json_file(folder, Mode::run),
             [=](std::ostream& out) { output::write_json(out, *run); });
    writers.emplace_back([=] { report::run_report(*run).write(report_file(folder, Mode::run)); });
    writers.emplace_back([=] { output::write_run_tables(folder, *run); });
  } else if (const auto* validation = std::get_if<study::Validation>(&results)) {
    add_file(json_file(folder, Mode::validate),
             [=](std::ostream& out) { output::write_json(out, *validation); });
    writers.emplace_back(
        [=] { report::validation_report(*validation).write(report_file(folder, Mode::validate)); });
    writers.emplace_back(
        [=] { output::write_replications(folder / "replications.csv", *validation); });
    writers.emplace_back(
        [=] { output::write_performance(folder / "performance.csv", *validation); });
    add_file(folder / "performance.tex",
             [=](std::ostream& out) { out << report::performance_in_latex(*validation); });
  }
  ThreadPool(execution).for_each(writers.size(),
                                 [&](std::uint64_t begin, std::uint64_t end, unsigned) {
                                   for (; begin < end; ++begin) writers[begin]();
                                 });
}

}  // namespace

void write_results(const output::Folder& folder, Mode mode, const Results& results,
                   const Execution& execution) {
  output::write_file_set(folder, Procedure::of(mode).files().command,
                         [&](const fs::path& drafts) { write_files(drafts, results, execution); });
}

}  // namespace sojourn::runner
