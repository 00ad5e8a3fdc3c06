#include "report/residuals.hpp"

#include <algorithm>
#include <cmath>

#include "core/ext_float.hpp"
#include "report/plotting.hpp"

namespace sojourn::report {

Datum residual(double x, const Bracket& estimate, Probability exact) {
  constexpr double farthest = 6;
  const ExtFloat half_width =
      gap(ExtFloat(estimate.upper), ExtFloat(estimate.lower)) * ExtFloat(0.5);
  if (half_width.is_zero()) return {x, std::nan("")};
  const auto distance = [&](Probability value) {
    const double size =
        std::min(gap(ExtFloat(value), ExtFloat(exact)) / half_width, ExtFloat(farthest))
            .to_double();
    return value < exact ? -size : size;
  };
  return {x, distance(estimate.value), distance(estimate.lower), distance(estimate.upper)};
}

std::string residual_svg(ChartAxis x, std::vector<DataSeries> series) {
  std::vector<double> positions;
  for (DataSeries& one : series) {
    std::erase_if(one.data, [](const Datum& datum) { return std::isnan(datum.y); });
    for (const Datum& datum : one.data) positions.push_back(datum.x);
  }
  DataSeries zero = exact_line();
  if (!positions.empty())
    zero.data = {{std::ranges::min(positions), 0}, {std::ranges::max(positions), 0}};
  series.insert(series.begin(), zero);
  return Chart{std::move(x),
               {.label = "error, in half-widths", .includes = {-1.5, 1.5}},
               std::move(series),
               170}
      .svg();
}

}  // namespace sojourn::report
