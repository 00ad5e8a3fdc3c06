#include "report/chart.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace sojourn::report {
namespace {

using Style = DataSeries::Style;
constexpr double band_opacity = 0.22;

/// The values that an axis covers, and the pixels that they map to.
class Mapping {
 public:
  explicit Mapping(const ChartAxis& axis) {
    for (const double value : axis.includes) include(value);
    for (const Tick& tick : axis.ticks) include(tick.at);
  }

  void include(double value) {
    if (!std::isfinite(value)) return;
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
  }

  /// Adds a margin, and returns the ticks.
  std::vector<Tick> settle(const ChartAxis& axis, int wanted) {
    if (low_ > high_) low_ = high_ = 0;
    const double size = std::max(std::abs(low_), std::abs(high_));
    const bool flat = high_ - low_ <= 1e-13 * size;
    const bool relative = axis.kind == ScaleKind::linear && size > 0;
    const double margin = !flat ? 0.04 * (high_ - low_) : relative ? 0.1 * size : 1;
    low_ -= margin;
    high_ += margin;
    return axis.ticks.empty() ? make_ticks(axis.kind, low_, high_, wanted) : axis.ticks;
  }

  void set_pixels(double of_low, double of_high) {
    from_ = of_low;
    to_ = of_high;
  }

  double operator()(double value) const {
    return from_ + std::clamp((value - low_) / (high_ - low_), 0.0, 1.0) * (to_ - from_);
  }

 private:
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
  double from_ = 0;
  double to_ = 1;
};

void draw_sample(Svg& svg, const DataSeries& series, Xy at) {
  const Xy left{at.x - 12, at.y};
  const Xy right{at.x + 12, at.y};
  switch (series.style) {
    case Style::line: svg.line(left, right, series.pen); break;
    case Style::band: svg.line(left, right, {series.pen.colour, 12, "", band_opacity}); break;
    case Style::points:
      svg.marker({at.x, series.marker == Marker::down_arrow ? at.y - 5 : at.y}, series.marker,
                 series.pen.colour);
      break;
  }
}

/// A line of more points than a figure can show. An odd stride does not hide every other step of a
/// periodic walk.
DataSeries thinned(DataSeries series) {
  constexpr std::size_t most = 4000;
  if (series.style == Style::points || series.data.size() <= most) return series;
  const std::vector<Datum> all = std::exchange(series.data, {});
  const std::size_t stride = all.size() / most | 1U;
  for (std::size_t i = 0; i + 1 < all.size(); i += i < most ? 1 : stride)
    series.data.push_back(all[i]);
  series.data.push_back(all.back());
  return series;
}

void draw_series(Svg& svg, const DataSeries& whole, const Mapping& x, const Mapping& y,
                 double radius) {
  const DataSeries series = thinned(whole);
  std::vector<Xy> points;
  if (series.data.size() > 150) radius = std::min(radius, 1.8);
  for (const Datum& datum : series.data) {
    const Xy at{x(datum.x) + series.shift, y(series.style == Style::band ? datum.upper : datum.y)};
    if (series.style == Style::band || std::isfinite(datum.y)) points.push_back(at);
    if (series.style != Style::points) continue;
    if (datum.lower < datum.upper)
      svg.line({at.x, y(datum.lower)}, {at.x, y(datum.upper)}, series.pen);
    if (std::isfinite(datum.y)) svg.marker(at, series.marker, series.pen.colour, radius);
    if (datum.misses)
      svg.marker({at.x, std::isfinite(datum.y) ? at.y : y(datum.upper)}, Marker::halo, colour::red);
  }
  if (series.style == Style::line) svg.line(points, series.pen);
  if (series.style != Style::band) return;
  for (std::size_t i = series.data.size(); i-- > 0;) {
    points.push_back({x(series.data[i].x), y(series.data[i].lower)});
  }
  svg.area(points, series.pen.colour, band_opacity);
}

double widest_label(const std::vector<Tick>& ticks) {
  double widest = 0;
  for (const Tick& tick : ticks) widest = std::max(widest, text_width(tick.label));
  return widest;
}

}  // namespace

std::string Chart::svg() const {
  Mapping across(x);
  Mapping up(y);
  for (const DataSeries& one : series) {
    for (const Datum& datum : one.data) {
      across.include(datum.x);
      for (const double value : {datum.y, datum.lower, datum.upper}) up.include(value);
    }
  }
  const std::vector<Tick> x_ticks = across.settle(x, 9);
  const std::vector<Tick> y_ticks = up.settle(y, 7);

  Svg svg;
  const double left = 34 + std::max(30.0, widest_label(y_ticks));
  const double right = Svg::width - 14;
  Legend legend(svg, left);
  for (const DataSeries& one : series) {
    if (!one.name.empty() && !one.data.empty()) draw_sample(svg, one, legend.add(one.name));
  }
  const auto has_miss = [](const DataSeries& one) {
    return std::ranges::any_of(one.data, &Datum::misses);
  };
  if (std::ranges::any_of(series, has_miss))
    svg.marker(legend.add("the interval misses"), Marker::halo, colour::red);
  const double top = legend.bottom();
  const double bottom = top + height;
  across.set_pixels(left, right);
  up.set_pixels(bottom, top);

  const Pen grid{"#e4e4e4", 1};
  const Pen frame{colour::grey, 1};
  for (const Tick& tick : y_ticks) {
    svg.line({left, up(tick.at)}, {right, up(tick.at)}, grid);
    svg.text({left - 7, up(tick.at) + 4.5}, tick.label, Anchor::end);
  }
  double free_from = -Svg::width;  // a label that would touch the one before is left out
  for (const Tick& tick : x_ticks) {
    const double at = across(tick.at);
    const double half = text_width(tick.label) / 2;
    if (at - half < free_from) continue;
    free_from = at + half + 6;
    svg.line({at, top}, {at, bottom + 4}, grid);
    svg.text({std::min(at, Svg::width - half), bottom + 20}, tick.label, Anchor::middle);
  }
  svg.line(std::array<Xy, 3>{{{left, top}, {left, bottom}, {right, bottom}}}, frame);
  svg.text({(left + right) / 2, bottom + 42}, x.label, Anchor::middle);
  svg.text({14, (top + bottom) / 2}, y.label, Anchor::middle, true);
  for (const DataSeries& one : series) draw_series(svg, one, across, up, marker_radius);
  return svg.finish(bottom + 50, y.label + " against " + x.label);
}

}  // namespace sojourn::report
