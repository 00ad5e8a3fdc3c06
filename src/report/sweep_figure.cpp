#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.hpp"
#include "report/figures.hpp"
#include "report/plotting.hpp"
#include "report/residuals.hpp"

namespace sojourn::report {
namespace {

bool is_numeric(const input::SweepAxis& axis) {
  return axis.key != "seed" && std::ranges::all_of(axis.values, [](const input::SweepValue& value) {
           return value.number.has_value();
         });
}

/// The swept key along the bottom: the longest of the numeric ones, or else of all.
std::size_t choose_across(const input::Sweep& sweep) {
  const auto best = std::ranges::max_element(sweep.axes, {}, [](const input::SweepAxis& axis) {
    return std::pair{is_numeric(axis) && axis.values.size() > 1, axis.values.size()};
  });
  return static_cast<std::size_t>(best - sweep.axes.begin());
}

struct Across {
  ChartAxis axis;
  /// For each of the key's values.
  std::vector<double> positions;
};

Across lay_out(const input::SweepAxis& key) {
  Across across{{key.key}, {}};
  if (!is_numeric(key)) {
    for (const input::SweepValue& value : key.values) {
      across.positions.push_back(static_cast<double>(across.positions.size()));
      across.axis.ticks.push_back({across.positions.back(), abridge(value.text, 24)});
    }
    across.axis.includes = {-0.4, across.positions.back() + 0.4};
    return across;
  }
  for (const input::SweepValue& value : key.values) across.positions.push_back(*value.number);
  std::vector<double> sorted = across.positions;
  std::ranges::sort(sorted);
  // Values that crowd at the low end were meant for a logarithmic axis.
  if (sorted.front() > 0 && sorted.back() > 20 * sorted.front() &&
      sorted[(sorted.size() - 1) / 2] < 0.15 * sorted.back()) {
    across.axis.kind = ScaleKind::log;
    for (double& position : across.positions) position = std::log10(position);
  } else if (std::ranges::all_of(sorted, [](double value) { return value == std::floor(value); })) {
    across.axis.kind = ScaleKind::whole;
  }
  return across;
}

/// By the other keys' combinations, in order of first appearance.
std::vector<std::vector<std::size_t>> group_points(const records::RunRecord& run, std::size_t key) {
  std::vector<std::vector<std::size_t>> groups;
  std::map<std::string, std::size_t> group_of;
  for (std::size_t point = 0; point < run.points.size(); ++point) {
    if (!run.points[point].has_estimate()) continue;
    const auto [entry, is_new] =
        group_of.try_emplace(run.sweep.describe(point, key), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(point);
  }
  return groups;
}

/// Whether two groups begin at nearly one value, as those of two methods or two seeds do.
bool share_an_answer(const records::RunRecord& run,
                     const std::vector<std::vector<std::size_t>>& groups) {
  std::vector<Interval> firsts;
  for (const auto& group : groups) {
    const Interval& interval = run.points[group.front()].estimate.interval;
    for (const Interval& other : firsts) {
      if (interval.lower <= other.upper && other.lower <= interval.upper) return true;
    }
    firsts.push_back(interval);
  }
  return false;
}

/// What is drawn of one group.
struct GroupSeries {
  DataSeries estimates;
  DataSeries exact;
  DataSeries bounds = {
      "", DataSeries::Style::points, estimates.pen, Marker::down_arrow, {}, estimates.shift};
  DataSeries residuals = estimates;

  void add(double x, const records::PointRecord& point, const ProbabilityAxis& y) {
    const Bracket estimate{point.estimate.survival, point.estimate.interval.lower,
                           point.estimate.interval.upper};
    const bool none = estimate.value.is_zero() || !point.estimate.reliable;
    // Only its upper bound is drawn then, but it keeps its series in the legend.
    estimates.data.push_back(none ? Datum{x, std::nan("")}
                                  : y.datum(x, estimate.value, estimate.lower, estimate.upper));
    if (none) bounds.data.push_back({x, y(estimate.upper)});
    if (!point.exact) return;
    (none ? bounds : estimates).data.back().misses = !point.covered();
    exact.data.push_back({x, y(point.exact->survival)});
    if (none) return;
    residuals.data.push_back(residual(x, estimate, point.exact->survival));
    residuals.data.back().misses = !point.covered();
  }
};

}  // namespace

void add_sweep_figure(Page& page, const records::RunRecord& run) {
  const std::size_t key = choose_across(run.sweep);
  const Across across = lay_out(run.sweep.axes[key]);
  const bool joined = is_numeric(run.sweep.axes[key]);
  std::vector<std::vector<std::size_t>> groups = group_points(run, key);
  if (groups.empty()) return;
  const std::size_t all_groups = groups.size();
  const std::size_t shown = std::min(all_groups, colour::series.size());
  constexpr std::size_t most_in_group = 400;
  const std::size_t every = (across.positions.size() + most_in_group - 1) / most_in_group;

  ProbabilityAxis y;
  if (across.axis.kind == ScaleKind::log) y.prefer_log();
  for (const records::PointRecord& point : run.points) {
    if (!point.has_estimate()) continue;
    y.consider(point.estimate.survival.is_zero() || !point.estimate.reliable
                   ? point.estimate.interval.upper
                   : point.estimate.survival);
    if (point.exact) y.consider(point.exact->survival);
  }
  Chart chart{across.axis, y.axis(run.asks_for_exits() ? "chance" : "survival"), {}};
  std::vector<DataSeries> residuals;
  const bool set_aside = shown > 1 && (!joined || share_an_answer(run, groups));
  for (std::size_t i = 0; i < shown; ++i) {
    std::vector<std::size_t>& group = groups[shown == 1 ? 0 : i * (all_groups - 1) / (shown - 1)];
    const auto x_of = [&](std::size_t point) {
      return across.positions[run.sweep.position(point, key)];
    };
    std::ranges::stable_sort(group, {}, x_of);
    const double shift =
        (group.size() > 30 ? 0 : 9) * (static_cast<double>(i) - static_cast<double>(shown - 1) / 2);
    const std::string name = run.sweep.describe(group.front(), key);
    GroupSeries series{{name.empty() ? "estimate" : abridge(name, 80),
                        DataSeries::Style::points,
                        {colour::series.at(i)},
                        series_markers.at(i),
                        {},
                        shift},
                       exact_line(i == 0 ? "exact" : "")};
    if (!set_aside) series.estimates.shift = series.bounds.shift = 0;
    if (!joined)
      series.exact = {
          series.exact.name, DataSeries::Style::points, {colour::ink}, Marker::cross, {}, shift};
    for (std::size_t member = 0; member < group.size(); member += every)
      series.add(x_of(group[member]), run.points[group[member]], y);
    chart.series.insert(joined ? chart.series.begin() : chart.series.end(), series.exact);
    chart.series.insert(chart.series.end(), {series.estimates, series.bounds});
    if (!series.residuals.data.empty()) residuals.push_back(series.residuals);
  }

  std::string caption = fmt::format(
      "{} over the sweep. Markers are estimates{}, with bars for their intervals where those are "
      "wider than the marker; {} the exact values. An arrow hangs from the upper bound where no "
      "walker {}.",
      run.asks_for_exits() ? "The chance" : "Survival",
      set_aside ? ", set a little aside so that none hides another" : "",
      joined ? "dashed lines join" : "crosses are",
      run.asks_for_exits() ? "left that way" : "survived");
  if (shown < all_groups) {
    caption += fmt::format(" {} of the {} series are shown.", shown, with_commas(all_groups));
  }
  if (every > 1) caption += fmt::format(" One point in {} is shown.", every);
  page.figure("sweep", chart.svg(), caption);
  if (residuals.empty()) return;
  page.figure("sweep-residuals", residual_svg(across.axis, residuals),
              "The same estimates less the exact values, each magnified so that its interval is 2 "
              "long. An interval holds the exact value if its bar crosses the dashed line.");
}

}  // namespace sojourn::report
