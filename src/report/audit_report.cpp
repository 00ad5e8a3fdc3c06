#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "core/text.hpp"
#include "report/plotting.hpp"
#include "report/run_report.hpp"
#include "report/terminal.hpp"
#include "report/verdicts.hpp"

namespace sojourn::report {
namespace {

Conclusion conclude(const study::Audit& audit) {
  Conclusion result =
      report::conclude(audit.judgement, "the " + counted(audit.walkers, "lifetime"), "rows");
  if (!audit.causes.empty())
    result.detail = fmt::format("Likely cause. {} {}", join(audit.causes, " "), result.detail);
  for (const std::string& note : audit.notes) result.detail += ' ' + note;
  return result;
}

TextTable checks(const study::Audit& audit) {
  TextTable table{{"check", "finding", "p", "verdict"}};
  for (const study::Check& check : audit.judgement.checks)
    table.rows.push_back(check_row(check, "rows"));
  return table;
}

TextTable largest_departures(const study::Audit& audit) {
  std::vector<study::Departure> cells = audit.cells;
  std::ranges::stable_sort(cells, {},
                           [](const study::Departure& cell) { return -std::abs(cell.residual); });
  cells.resize(std::min<std::size_t>(cells.size(), 5));
  TextTable table{{"lifetime", "observed", "expected", "standard deviations"}};
  for (const study::Departure& cell : cells) {
    const auto name = [&](std::uint64_t step) {
      return step > audit.walk.steps ? "alive" : std::to_string(step);
    };
    table.rows.push_back(
        {cell.first == cell.last ? name(cell.last) : name(cell.first) + " to " + name(cell.last),
         fmt::format("{:.0f}", cell.observed), fmt::format("{:.1f}", cell.expected),
         fmt::format("{:+.1f}", cell.residual)});
  }
  return table;
}

void add_figures(Page& page, const study::Audit& audit) {
  DataSeries exact = exact_line();
  DataSeries seen{"observed, ± 2 standard errors", DataSeries::Style::points, {colour::blue}};
  DataSeries residuals{"deaths", DataSeries::Style::points, {colour::blue}};
  DataSeries alive{
      "with the survivors", DataSeries::Style::points, {colour::vermilion}, Marker::square};
  DataSeries usual{"within 2", DataSeries::Style::band, {colour::grey}};
  for (const study::Departure& cell : audit.cells) {
    const double middle = static_cast<double>(cell.first + cell.last) / 2;
    const double scale =
        static_cast<double>(audit.walkers) * static_cast<double>(cell.last - cell.first + 1);
    (cell.last > audit.walk.steps ? alive : residuals).data.push_back({middle, cell.residual});
    usual.data.push_back({middle, 0, -2, 2});
    if (cell.last > audit.walk.steps) continue;
    const double margin = 2 * std::sqrt(cell.observed);
    exact.data.push_back({middle, std::log10(cell.expected / scale)});
    seen.data.push_back({middle, std::log10(cell.observed / scale),
                         std::log10(std::max(0.0, cell.observed - margin) / scale),
                         std::log10((cell.observed + margin) / scale)});
  }
  const ChartAxis steps{"lifetime, T", ScaleKind::whole};
  if (!seen.data.empty()) {
    page.figure("lifetime-law",
                Chart{steps, {"chance per step", ScaleKind::log}, {exact, seen}}.svg(),
                "The law of the lifetime. Sparse steps are pooled.");
  }
  page.figure("residuals",
              Chart{steps, {"standard deviations"}, {usual, residuals, alive}, 220}.svg(),
              "Observed less expected. With a right simulator, about 19 in 20 lie in the band, in "
              "no pattern.");
}

}  // namespace

Page audit_report(const study::Audit& audit) {
  Page page("Audit of " + audit.data_name);
  const Conclusion conclusion = conclude(audit);
  page.lead(conclusion.headline, conclusion.detail, conclusion.alarm);
  page.table(checks(audit), "The checks. An inconclusive one gives the rows that it needs.");
  page.heading("Where the data depart");
  add_figures(page, audit);
  page.table(largest_departures(audit), "The largest departures.");
  page.heading(fmt::format("The {}", audit.walk.kind()));
  page.table(walk_table(audit.walk),
             "The rules that the data are held to. T is the number of the fatal step, from 1.");
  add_reproduction(page, "audit", audit.provenance, audit.machine);
  return page;
}

void write_text(std::ostream& out, const study::Audit& audit) {
  const Conclusion conclusion = conclude(audit);
  out << wrap(conclusion.headline) << wrap(conclusion.detail) << '\n'
      << checks(audit).to_terminal();
  if (conclusion.alarm) out << '\n' << largest_departures(audit).to_terminal();
}

}  // namespace sojourn::report
