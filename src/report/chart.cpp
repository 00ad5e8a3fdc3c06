#include "report/chart.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "core/text.hpp"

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
  radius = series.scale * (series.data.size() > 60 ? std::min(radius, 1.8) : radius);
  const Pen bar{series.pen.colour, series.pen.width * series.scale * series.scale};
  for (const Datum& datum : series.data) {
    const Xy at{x(datum.x) + series.shift, y(series.style == Style::band ? datum.upper : datum.y)};
    if (series.style == Style::line && std::isnan(datum.y))
      svg.line(std::exchange(points, {}), series.pen);
    if (series.style == Style::band || std::isfinite(datum.y)) points.push_back(at);
    if (series.style != Style::points) continue;
    if (datum.lower < datum.upper) svg.line({at.x, y(datum.lower)}, {at.x, y(datum.upper)}, bar);
    if (std::isfinite(datum.y)) svg.marker(at, series.marker, series.pen.colour, radius);
    if (datum.misses)
      svg.marker({at.x, std::isfinite(datum.y) ? at.y : y(datum.upper)}, Marker::halo, colour::red);
  }
  if (series.style == Style::line || series.is_joined) svg.line(points, series.pen);
  if (series.style != Style::band) return;
  for (std::size_t i = series.data.size(); i-- > 0;) {
    points.push_back({x(series.data[i].x), y(series.data[i].lower)});
  }
  svg.area(points, series.pen.colour, band_opacity);
}

double label_width(const Tick& tick) {
  return text_width(tick.label) -
         (tick.label.find("10^") != std::string::npos ? text_width("^") : 0);
}

double widest_label(const std::vector<Tick>& ticks) {
  double widest = 0;
  for (const Tick& tick : ticks) widest = std::max(widest, label_width(tick));
  return widest;
}

/// The parts of a title are between semicolons. Each gets a line, unless every title fits one.
std::vector<std::vector<std::string>> lines_of(const std::vector<std::string>& titles,
                                               double width) {
  const bool fit = std::ranges::all_of(
      titles, [&](const std::string& title) { return text_width(title) < width; });
  std::vector<std::vector<std::string>> all;
  for (const std::string& title : titles) {
    std::vector<std::string>& lines = all.emplace_back();
    for (const std::string_view part : split(title, ';'))
      lines.push_back(abridge(trim(part), static_cast<std::size_t>(width / 7)));
    if (fit) lines = {join(lines, ", ")};
  }
  return all;
}

/// Whether the first part of the titles has two values, which can then each have a column.
bool has_two_halves(const std::vector<std::string>& titles) {
  const auto first_part = [&](std::size_t panel) { return split(titles[panel], ';').front(); };
  const std::size_t half = titles.size() / 2;
  return half > 1 && titles.size() % 2 == 0 && first_part(0) == first_part(half - 1) &&
         first_part(half) == first_part(2 * half - 1);
}

double draw_legend(Svg& svg, const std::vector<DataSeries>& series) {
  Legend legend(svg, 30);
  std::set<std::string_view> named{""};
  for (const DataSeries& one : series) {
    if (!one.data.empty() && named.insert(one.name).second)
      draw_sample(svg, one, legend.add(one.name));
  }
  const auto has_miss = [](const DataSeries& one) {
    return std::ranges::any_of(one.data, &Datum::misses);
  };
  if (std::ranges::any_of(series, has_miss))
    svg.marker(legend.add("the interval misses"), Marker::halo, colour::red);
  return legend.bottom();
}

struct Axes {
  Mapping across;
  Mapping up;
  std::vector<Tick> x_ticks{};
  std::vector<Tick> y_ticks{};

  void draw(Svg& svg, Xy from, Xy to, bool labels_y) {
    across.set_pixels(from.x, to.x);
    up.set_pixels(to.y, from.y);
    const Pen grid{"#e4e4e4", 1};
    for (const Tick& tick : y_ticks) {
      svg.line({from.x, up(tick.at)}, {to.x, up(tick.at)}, grid);
      if (labels_y) svg.text({from.x - 7, up(tick.at) + 4.5}, tick.label, Anchor::end);
    }
    double free_from = -svg.width;  // a label that would touch the one before is left out
    for (const Tick& tick : x_ticks) {
      const double half = label_width(tick) / 2;
      const double at = std::min(across(tick.at), to.x + 12 - half);
      if (at - half < free_from) continue;
      free_from = at + half + 6;
      svg.line({across(tick.at), from.y}, {across(tick.at), to.y + 4}, grid);
      svg.text({at, to.y + 20}, tick.label, Anchor::middle);
    }
    svg.line(std::array<Xy, 3>{{from, {from.x, to.y}, to}}, {colour::grey, 1});
  }
};

}  // namespace

std::string Chart::svg() const {
  const std::size_t count = std::max<std::size_t>(1, panels.size());
  const std::size_t columns = count > 1 ? 2 : 1;
  Axes axes{Mapping(x), Mapping(y)};
  std::vector<std::vector<const DataSeries*>> by_panel(count);
  for (const DataSeries& one : series) {
    by_panel.at(one.panel).push_back(&one);
    for (const Datum& datum : one.data) {
      axes.across.include(datum.x);
      for (const double value : {datum.y, datum.lower, datum.upper}) axes.up.include(value);
    }
  }
  axes.x_ticks = axes.across.settle(x, count > 1 ? 4 : 6);
  axes.y_ticks = axes.up.settle(y, count > 1 ? 4 : 6);

  Svg svg;
  const double top = draw_legend(svg, series);
  const double left = 30 + std::max(20.0, widest_label(axes.y_ticks));
  const double pitch = (svg.width + 10 - left) / static_cast<double>(columns);
  const Xy size{pitch - 24, count > 1 ? 115 : height};
  const auto titles = lines_of(panels.empty() ? std::vector<std::string>{""} : panels, pitch);
  const bool by_columns = has_two_halves(panels);
  Xy corner{left, top};
  for (std::size_t place = 0; place < count; ++place) {
    const std::size_t panel = by_columns ? place / 2 + place % 2 * (count / 2) : place;
    const bool begins_row = place % columns == 0;
    const double title_height = panels.empty() ? 0 : 15 * static_cast<double>(titles[panel].size());
    corner.x = begins_row ? left : corner.x + pitch;
    if (begins_row) corner.y += title_height + (place > 0 ? size.y + 36 : 4);
    for (double above = title_height - 7; const std::string& line : titles[panel]) {
      if (!line.empty()) svg.text({corner.x + size.x / 2, corner.y - above}, line, Anchor::middle);
      above -= 15;
    }
    axes.draw(svg, corner, {corner.x + size.x, corner.y + size.y}, begins_row);
    for (const DataSeries* one : by_panel[panel])
      draw_series(svg, *one, axes.across, axes.up, marker_radius);
  }
  const double bottom = corner.y + size.y;
  svg.text({(left + svg.width - 14) / 2, bottom + 42}, abridge(x.label, 52), Anchor::middle);
  svg.text({14, (top + bottom) / 2}, y.label, Anchor::middle, true);
  return svg.finish(bottom + 50, y.label + " against " + x.label);
}

}  // namespace sojourn::report
