#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/ext_float.hpp"
#include "core/text.hpp"
#include "report/numbers.hpp"
#include "report/plotting.hpp"
#include "report/residuals.hpp"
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

/// In its method's colour. Points of one method differ in their markers.
DataSeries series_for(const study::Validation& validation, const std::vector<std::size_t>& chosen,
                      std::size_t number) {
  const std::string& method = validation.points[number].method;
  const auto earlier =
      std::count_if(chosen.begin(), std::ranges::find(chosen, number),
                    [&](std::size_t other) { return validation.points[other].method == method; });
  DataSeries series = method_series(method);
  series.name = label_of(validation, number);
  if (earlier > 0)
    series.marker = std::array{Marker::ring, Marker::plus, Marker::cross}.at(
        static_cast<std::size_t>(earlier - 1));
  return series;
}

void add_zip_plot(Page& page, const ValidatedPoint& point, const std::string& label) {
  std::vector<Replication> runs = point.replications;
  std::ranges::stable_sort(runs, {}, [](const Replication& run) {
    return std::pair{!run.covered, std::abs(z_of(run))};
  });
  const auto relative = [&](Probability value) {
    return std::min(1e9, (ExtFloat(value) / ExtFloat(point.truth.survival)).to_double());
  };
  DataSeries covering{"holds the truth", Style::points, {"#b0b0b0", 1}};
  DataSeries missing{"misses it", Style::points, {colour::red, 1}};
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
    DataSeries dots = series_for(validation, chosen, number);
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
    add_level(chart, "nominal", level);
    chart.y.includes = {1};
    page.figure("coverage", chart.svg(), caption);
  };
  const double level = validation.points[chosen.empty() ? 0 : chosen[0]]
                           .replications.front()
                           .interval.confidence.level();
  Chart by_size{{"walkers, N", ScaleKind::log}, {"coverage"}, {}, 220};
  for (const std::size_t number : chosen) {
    DataSeries dots = series_for(validation, chosen, number);
    for (const study::CheckpointValues& stage : validation.points[number].stages) {
      const Interval interval = binomial_interval({stage.covered, validation.replications});
      dots.data.push_back(
          {std::log10(static_cast<double>(stage.walkers)),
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
    const std::string name = describe_interval(any.interval);
    DataSeries line{
        fmt::format("{}, N = {}", name.substr(0, name.rfind(',')), with_commas(any.walkers)),
        Style::line,
        {std::array{colour::ink, colour::grey, colour::red, colour::ink}.at(by_truth.series.size()),
         1}};
    for (const study::CoveragePoint& at : point.coverage_curve)
      line.data.push_back({std::log10(at.chance), at.coverage});
    if (!line.data.empty()) by_truth.series.push_back(line);
  }
  add(by_truth, level,
      "The coverage of the binomial intervals against the truth, summed exactly over every count, "
      "so with no Monte Carlo error.");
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
}

}  // namespace sojourn::report
