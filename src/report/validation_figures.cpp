#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/ext_float.hpp"
#include "core/text.hpp"
#include "report/numbers.hpp"
#include "report/plotting.hpp"
#include "report/verdicts.hpp"
#include "stats/distributions.hpp"
#include "stats/tests.hpp"

namespace sojourn::report {
namespace {

using study::Replication;
using study::ValidatedPoint;
using Style = DataSeries::Style;

double z_of(const Replication& run) {
  return (run.ratio - 1) / std::max(run.reported_error, 1e-300);
}

/// Up to four points: those that are rejected, then the first of each method with each kind of
/// interval.
std::vector<std::size_t> choose_points(const study::Validation& validation) {
  std::vector<std::size_t> chosen;
  const auto add = [&](std::size_t number) {
    const ValidatedPoint& point = validation.points[number];
    const bool drawable = !point.truth.survival.is_zero() && point.truth.survival < Probability(1);
    if (drawable && chosen.size() < 4 && std::ranges::count(chosen, number) == 0)
      chosen.push_back(number);
  };
  for (const study::Check& check : validation.judgement.checks) {
    if (check.verdict == study::Verdict::rejected) add(check.point);
  }
  const auto kind_of = [&](std::size_t number) {
    const ValidatedPoint& point = validation.points[number];
    return std::pair{point.method, describe_interval(point.replications.front().interval)};
  };
  // One of each method comes before a second interval of any.
  for (const bool by_interval : {false, true}) {
    for (std::size_t number = 0; number < validation.points.size(); ++number) {
      const auto is_like = [&](std::size_t other) {
        return by_interval ? kind_of(other) == kind_of(number)
                           : kind_of(other).first == kind_of(number).first;
      };
      if (std::ranges::none_of(chosen, is_like)) add(number);
    }
  }
  return chosen;
}

DataSeries series_for(std::string name, std::size_t index, Style style) {
  const std::size_t look = index % colour::series.size();
  return {std::move(name), style, {colour::series.at(look)}, series_markers.at(look)};
}

void add_zip_plot(Page& page, const ValidatedPoint& point, const std::string& label) {
  std::vector<Replication> runs = point.replications;
  std::ranges::stable_sort(runs, {}, [](const Replication& run) {
    return std::pair{!run.covered, std::abs(z_of(run))};
  });
  const auto relative = [&](Probability value) {
    return std::min(1e9, (ExtFloat(value) / ExtFloat(point.truth.survival)).to_double());
  };
  DataSeries covering{"holds the truth", Style::points, {colour::sky, 1}};
  DataSeries missing{"misses it", Style::points, {colour::vermilion, 1}};
  const std::size_t stride = (runs.size() + 299) / 300;
  for (std::size_t i = 0; i < runs.size(); i += stride) {
    (runs[i].covered ? covering : missing)
        .data.push_back({100 * (static_cast<double>(i) + 0.5) / static_cast<double>(runs.size()),
                         runs[i].ratio, relative(runs[i].interval.lower),
                         relative(runs[i].interval.upper)});
  }
  DataSeries truth = exact_line("truth");
  truth.data = {{0, 1}, {100, 1}};
  Chart chart{{"rank of the standardised error, %"},
              {"interval over the truth"},
              {covering, missing, truth},
              190};
  chart.marker_radius = 1.2;
  page.figure("zip-plot", chart.svg(),
              fmt::format("Zip plot for {}. The misses should begin no sooner than {}.{}", label,
                          format_level(runs.front().interval.confidence),
                          stride > 1 ? fmt::format(" One interval in {} is drawn.", stride) : ""));
}

void add_quantile_plot(Page& page, const study::Validation& validation,
                       const std::vector<std::size_t>& chosen) {
  Chart chart{{"normal quantile"}, {"standardised error"}, {exact_line("normal")}};
  chart.series[0].data = {{-3.3, -3.3}, {3.3, 3.3}};
  chart.marker_radius = 2.5;
  for (const std::size_t number : chosen) {
    std::vector<double> errors;
    for (const Replication& run : validation.points[number].replications)
      errors.push_back(std::clamp(z_of(run), -6.0, 6.0));
    std::ranges::sort(errors);
    DataSeries dots =
        series_for(label_of(validation, number), chart.series.size() - 1, Style::points);
    for (std::size_t i = 0; i < errors.size(); ++i) {
      const double quantile = -stats::normal_upper_quantile((static_cast<double>(i) + 0.5) /
                                                            static_cast<double>(errors.size()));
      if (dots.data.empty() || quantile - dots.data.back().x > 0.1)
        dots.data.push_back({quantile, errors[i]});
    }
    chart.series.push_back(dots);
  }
  page.figure("quantiles", chart.svg(),
              "Q-Q plot of (estimate − truth) / reported standard error, cut off at ±6. Steps come "
              "from small counts.");
}

void add_coverage_figures(Page& page, const study::Validation& validation,
                          const std::vector<std::size_t>& chosen) {
  const auto add = [&](Chart chart, double level, std::string_view caption) {
    if (chart.series.empty()) return;
    DataSeries nominal = exact_line("nominal");
    for (const DataSeries& series : chart.series) {
      nominal.data.insert(nominal.data.end(),
                          {{series.data.front().x, level}, {series.data.back().x, level}});
    }
    const auto [least, most] = std::ranges::minmax(nominal.data, {}, &Datum::x);
    nominal.data = {least, most};
    chart.series.push_back(nominal);
    chart.y.includes = {1};
    page.figure("coverage", chart.svg(), caption);
  };
  const double level = validation.points[chosen.empty() ? 0 : chosen[0]]
                           .replications.front()
                           .interval.confidence.level();
  Chart by_size{{"walkers, N", ScaleKind::log}, {"coverage"}, {}, 220};
  for (const std::size_t number : chosen) {
    DataSeries dots =
        series_for(label_of(validation, number), by_size.series.size(), Style::points);
    for (const study::CheckpointValues& stage : validation.points[number].stages) {
      const Interval interval = binomial_interval({stage.covered, validation.replications});
      dots.data.push_back(
          {std::log10(static_cast<double>(stage.walkers)) +
               0.012 * static_cast<double>(by_size.series.size()),
           static_cast<double>(stage.covered) / static_cast<double>(validation.replications),
           interval.lower.to_double(), interval.upper.to_double()});
    }
    if (!dots.data.empty()) by_size.series.push_back(dots);
  }
  add(by_size, level,
      "Coverage by sample size, with 95% Clopper-Pearson intervals (finite-sample). Only the "
      "largest size is judged.");

  Chart by_truth{{"true survival, p", ScaleKind::log}, {"coverage"}, {}, 220};
  for (const ValidatedPoint& point : validation.points) {
    const Replication& any = point.replications.front();
    DataSeries line = series_for(
        fmt::format("{}, N = {}", describe_interval(any.interval), with_commas(any.walkers)),
        by_truth.series.size(), Style::line);
    for (const study::CoveragePoint& at : point.coverage_curve)
      line.data.push_back({std::log10(at.chance), at.coverage});
    if (!line.data.empty()) by_truth.series.push_back(line);
  }
  add(by_truth, level,
      "The coverage of the binomial intervals against the truth, summed exactly over every count, "
      "so with no Monte Carlo error.");
}

void add_efficiency_figure(Page& page, const study::Validation& validation) {
  Chart chart{{"rarity: 1 − log₁₀ of the true survival", ScaleKind::log},
              {"relative variance × walker-steps", ScaleKind::log},
              {},
              240};
  std::map<std::string, std::size_t> index;
  for (const ValidatedPoint& point : validation.points) {
    std::vector<double> squares;
    double cost = 0;
    for (const Replication& run : point.replications) {
      squares.push_back((run.ratio - 1) * (run.ratio - 1));
      cost +=
          static_cast<double>(run.walker_steps) / static_cast<double>(point.replications.size());
    }
    const stats::Mean mean = stats::mean_of(squares);
    if (point.truth.survival.is_zero() || mean.error < 1e-20) continue;
    if (index.try_emplace(point.method, index.size()).second)
      chart.series.push_back(series_for(point.method, chart.series.size(), Style::points));
    chart.series[index[point.method]].data.push_back(
        {std::log10(1 - point.truth.survival.log10()), std::log10(mean.value * cost),
         std::log10(std::max(mean.value - 2 * mean.error, mean.value / 10) * cost),
         std::log10((mean.value + 2 * mean.error) * cost)});
  }
  if (chart.series.empty()) return;
  page.figure("efficiency", chart.svg(),
              "Efficiency by method: the observed mean squared relative error times the work; "
              "lower is better. Bars are two "
              "Monte Carlo errors. A plain step takes far less time than a weighted one.");
}

}  // namespace

void add_validation_figures(Page& page, const study::Validation& validation) {
  const std::vector<std::size_t> chosen = choose_points(validation);
  if (chosen.size() < validation.points.size()) {
    page.paragraph(
        "The figures of single points show those that are rejected, then the first of each method "
        "and kind of interval.");
  }
  for (const std::size_t number : chosen)
    add_zip_plot(page, validation.points[number], label_of(validation, number));
  if (!chosen.empty()) add_quantile_plot(page, validation, chosen);
  add_coverage_figures(page, validation, chosen);
  add_efficiency_figure(page, validation);
}

}  // namespace sojourn::report
