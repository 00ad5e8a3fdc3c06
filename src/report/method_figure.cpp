// Methods side by side: error against work.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/ext_float.hpp"
#include "core/text.hpp"
#include "report/figures.hpp"
#include "report/numbers.hpp"
#include "report/plotting.hpp"
#include "report/prose.hpp"

namespace sojourn::report {
namespace {

double log_relative(Probability value, Probability other, Probability scale) {
  return (gap(ExtFloat(value), ExtFloat(other)) / ExtFloat(scale)).probability().log10();
}

}  // namespace

void add_method_figure(Page& page, const records::RunRecord& run) {
  const auto key = std::ranges::find(run.sweep.axes, "method", &input::SweepAxis::key);
  if (key == run.sweep.axes.end() || key->values.size() < 2) return;
  const auto axis = static_cast<std::size_t>(key - run.sweep.axes.begin());

  Chart chart{
      {"walker-steps, pilot included", ScaleKind::log}, {"relative error", ScaleKind::log}, {}};
  TextTable table{
      {"method", "walker-steps", "estimate", "interval", "effective size", "variance × cost"}};
  for (const std::size_t number : run.sweep.along(run.featured, axis)) {
    const records::PointRecord& point = run.points[number];
    if (!point.has_estimate()) continue;
    const Estimate& estimate = point.estimate;
    const std::string& asked = run.sweep.value(number, axis).text;
    const std::string name =
        abridge(lower(asked) == estimate.method ? asked : asked + ": " + estimate.method);
    DataSeries error = method_series(point.method_asked(), table.rows.size());
    error.name = name;
    DataSeries width{"", DataSeries::Style::line, error.pen};
    for (const simulate::Checkpoint& at : point.convergence) {
      if (!at.reliable) continue;
      const double work =
          std::log10(std::max(1.0, at.walker_steps + static_cast<double>(estimate.pilot_steps)));
      if (!at.survival.is_zero()) {
        width.data.push_back(
            {work, std::min(1.0, log_relative(at.interval.upper, at.interval.lower, at.survival) -
                                     std::log10(2))});
      }
      if (point.exact && !point.exact->survival.is_zero()) {
        error.data.push_back(
            {work, log_relative(at.survival, point.exact->survival, point.exact->survival)});
      }
    }
    if (error.data.empty()) width.name = name;
    chart.series.insert(chart.series.end(), {width, error});

    const auto shown = round_estimate(estimate);
    const auto efficiency = estimate.variance_times_cost();
    table.rows.push_back(
        {name, with_commas(estimate.walker_steps),
         estimate.reliable && estimate.survival.is_zero() ? "none" : shown.value,
         fmt::format("{} to {}", shown.lower, shown.upper),
         with_commas(static_cast<std::uint64_t>(std::llround(estimate.effective_sample_size))),
         efficiency && estimate.reliable ? fmt::format("{:.2g}", *efficiency) : "unknown"});
  }
  page.heading("The methods");
  page.figure("methods", chart.svg(),
              "Error against work. Lines are the intervals' half-widths, relative to the estimates "
              "and cut off at 10. "
              "Markers are the true errors, where the exact answer is known; a method that finds "
              "no survivor is off by 1.");
  page.table(table,
             "Variance × cost is the squared relative standard error times the walker-steps: lower "
             "is better. A plain "
             "step takes far less time than a weighted one. For splitting, the effective size "
             "counts replicates.");
}

}  // namespace sojourn::report
