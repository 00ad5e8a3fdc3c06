// Estimates as distances from the exact answer. However many the walkers, intervals stay in sight.
#pragma once

#include "report/chart.hpp"
#include "sojourn/core/probability.hpp"

namespace sojourn::report {

struct Bracket {
  Probability value;
  Probability lower;
  Probability upper;
};

/// Less the exact value, in half-widths of the interval. It has no value if the interval has no
/// width.
Datum residual(double x, const Bracket& estimate, Probability exact);

/// Those series, with a line at 0.
std::string residual_svg(ChartAxis x, std::vector<DataSeries> series,
                         std::vector<std::string> panels = {});

/// A dashed line across every panel.
void add_level(Chart& chart, const std::string& name, double y);

}  // namespace sojourn::report
