// A simulation study's measures across its sweep.

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "report/plotting.hpp"
#include "report/residuals.hpp"
#include "report/sweep_layout.hpp"
#include "report/verdicts.hpp"
#include "study/performance.hpp"

namespace sojourn::report {
namespace {

using study::Performance;
constexpr std::string_view error_label = "relative RMSE";

/// With two Monte Carlo errors. It has no value where there is no error beyond rounding.
Datum error_at(double x, const Performance& found) {
  if (!found.rmse || found.rmse->value < 1e-12) return {x, std::nan("")};
  const auto [value, error] = *found.rmse;
  return {x, std::log10(value), std::log10(std::max(value - 2 * error, value / 10)),
          std::log10(value + 2 * error)};
}

void add_cost_figure(Page& page, const study::Validation& validation,
                     const std::vector<Performance>& measures, bool in_seconds) {
  const input::Sweep& sweep = validation.sweep;
  Chart chart{{in_seconds ? "seconds on one core, pilot included" : "walker-steps, pilot included",
               ScaleKind::log},
              {std::string(error_label), ScaleKind::log}};
  std::map<std::string, std::size_t> panels;
  std::map<std::string, std::size_t> methods;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> numbers;
  for (std::size_t point = 0; point < measures.size(); ++point) {
    const std::optional<double> cost =
        in_seconds ? measures[point].seconds : measures[point].walker_steps;
    if (!(cost > 0) || std::isnan(error_at(0, measures[point]).y)) continue;
    const std::string title = title_of(sweep, point, [&](std::size_t axis) {
      return is_of_simulation(sweep.axes[axis].key) || sweep.axes[axis].key == "cases";
    });
    const std::size_t panel = panels.try_emplace(title, panels.size()).first->second;
    if (panel == chart.panels.size()) chart.panels.push_back(title);
    const std::string& method = validation.points[point].method;
    const std::size_t look = methods.try_emplace(method, methods.size()).first->second;
    const auto [entry, is_new] = numbers.try_emplace({panel, look}, numbers.size());
    if (is_new) chart.series.emplace_back(method_series(method, look)).panel = panel;
    chart.series[entry->second].data.push_back(error_at(std::log10(*cost), measures[point]));
  }
  if (chart.series.empty()) return;
  if (chart.panels.size() == 1) chart.panels.clear();
  for (DataSeries& one : chart.series) {
    std::ranges::sort(one.data, {}, &Datum::x);
    one.is_joined = std::ranges::count(sweep.axes, "cases", &input::SweepAxis::key) == 0;
  }
  page.figure(in_seconds ? "error-by-seconds" : "error-by-steps", chart.svg(),
              fmt::format("Root mean squared error, as a share of the true value, against the mean "
                          "cost in {}. Lower and "
                          "farther left is better. Bars are two Monte Carlo errors.",
                          in_seconds ? "seconds" : "walker-steps"));
}

void add_key_figures(Page& page, const study::Validation& validation,
                     const std::vector<Performance>& measures, std::size_t key) {
  const input::SweepAxis& axis = validation.sweep.axes[key];
  const SweepLayout layout(validation.sweep, key, [&](std::size_t point) {
    return point < measures.size() ? validation.points[point].method : "";
  });
  Chart errors{
      .x = layout.x, .y = {std::string(error_label), ScaleKind::log}, .panels = layout.panels};
  Chart coverage{
      .x = layout.x, .y = {.label = "coverage, %", .includes = {100}}, .panels = layout.panels};
  std::set<double> levels;
  for (const auto& [empty, points] : layout.series) {
    for (Chart* chart : {&errors, &coverage})
      chart->series.emplace_back(empty).is_joined = is_numeric(axis);
    for (const auto& [point, x] : points) {
      const auto [share, error] = measures[point].coverage;
      errors.series.back().data.push_back(error_at(x, measures[point]));
      coverage.series.back().data.push_back({x, 100 * share, 100 * std::max(0.0, share - 2 * error),
                                             100 * std::min(1.0, share + 2 * error)});
      levels.insert(validation.points[point].replications.front().interval.confidence.level());
    }
  }
  for (const double level : levels) add_level(coverage, "nominal", 100 * level);
  page.figure("error-by-key", errors.svg(),
              fmt::format("Root mean squared error, as a share of the true value, against {}. Bars "
                          "are two Monte Carlo errors.",
                          axis.key));
  page.figure("coverage-by-key", coverage.svg(),
              fmt::format("The intervals' coverage against {}. Bars are two Monte Carlo errors.",
                          axis.key));
}

}  // namespace

void add_study_figures(Page& page, const study::Validation& validation) {
  if (validation.points.size() < 2) return;
  std::vector<Performance> measures;
  measures.reserve(validation.points.size());
  for (const study::ValidatedPoint& point : validation.points)
    measures.push_back(study::performance_of(point));
  for (const bool in_seconds : {false, true})
    add_cost_figure(page, validation, measures, in_seconds);
  const std::vector<input::SweepAxis>& axes = validation.sweep.axes;
  for (std::size_t key = 0; key < axes.size(); ++key) {
    if (axes[key].values.size() > 1 && (axes[key].key != "method" || axes.size() == 1))
      add_key_figures(page, validation, measures, key);
  }
}

}  // namespace sojourn::report
