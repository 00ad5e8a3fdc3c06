#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"
#include "report/board_frame.hpp"
#include "report/figures.hpp"
#include "report/plotting.hpp"
#include "report/png.hpp"

namespace sojourn::report {
namespace {

using records::Shading;

/// From pale yellow to dark blue, falling steadily in lightness, so that it reads in grey too.
std::string shade(double share) {
  constexpr std::array<std::array<double, 3>, 4> stops{
      {{253, 246, 200}, {120, 198, 178}, {30, 120, 175}, {12, 30, 90}}};
  const double at = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const auto from = std::min(static_cast<std::size_t>(at), stops.size() - 2);
  std::string colour = "#";
  for (std::size_t channel = 0; channel < 3; ++channel) {
    colour += fmt::format(
        "{:02x}", std::lround(std::lerp(stops.at(from)[channel], stops.at(from + 1)[channel],
                                        at - static_cast<double>(from))));
  }
  return colour;
}

std::string profile_svg(const records::HeatMap& map, std::string_view label) {
  ProbabilityAxis y;
  for (const auto& value : map.rows.front()) y.consider(value.value_or(Probability()));
  DataSeries points{"", DataSeries::Style::points, {colour::blue}};
  std::int64_t cell = map.first[1];
  for (const auto& value : map.rows.front()) {
    if (value) points.data.push_back({static_cast<double>(cell), y(*value)});
    cell += map.scale;
  }
  return Chart{{"cell", ScaleKind::whole}, y.axis(std::string(label)), {points}, 220}.svg();
}

std::string colour_of(char tile) {
  if (tile == Shading::zero) return "#ffffff";
  if (tile == Shading::no_cell) return "#d9d9d9";
  return shade(static_cast<double>(tile - Shading::lightest) /
               (Shading::darkest - Shading::lightest));
}

std::string grid_svg(const records::HeatMap& map, const Shading& shading, std::string_view label) {
  Svg svg;
  constexpr double bar_left = 90;
  constexpr double bar_width = 330;
  svg.text({bar_left + bar_width / 2, 13}, abridge(label, 50), Anchor::middle);
  std::string bar;
  for (char tile = Shading::lightest; tile <= Shading::darkest; ++tile) bar += tile;
  svg.image({bar_left, 20}, {bar_width, 12}, png_address({bar}, colour_of));
  double free_from = 0;  // a label that would touch the one before is left out
  for (const Tick& tick : make_ticks(shading.logarithmic ? ScaleKind::log : ScaleKind::linear,
                                     shading.low, shading.high, 5)) {
    const double x = bar_left + (tick.at - shading.low) / (shading.high - shading.low) * bar_width;
    if (x - text_width(tick.label) / 2 < free_from) continue;
    free_from = x + text_width(tick.label) / 2 + 6;
    svg.line({x, 32}, {x, 36}, {colour::grey, 1});
    svg.text({x, 52}, tick.label, Anchor::middle);
  }
  const BoardFrame frame(map.first, map.last, 60);
  frame.paint(svg, shading.rows, colour_of);
  const Xy from = frame.top_left();
  const Xy to = frame.bottom_right();
  svg.line(std::array<Xy, 5>{{from, {to.x, from.y}, to, {from.x, to.y}, from}}, {colour::grey, 1});
  frame.label_axes(svg);
  return svg.finish(frame.foot(), label);
}

}  // namespace

void add_heat_map(Page& page, const records::HeatMap& map, std::size_t axes,
                  const HeatMapWords& words) {
  const Shading shading = map.shading ? *map.shading : Shading::of(map.rows, map.scale);
  if (shading.rows.empty()) return;
  const auto shows = [&](char tile) {
    return axes > 1 && std::ranges::any_of(shading.rows, [&](const std::string& row) {
             return row.find(tile) != std::string::npos;
           });
  };
  std::string caption = words.caption;
  if (shows(Shading::zero)) caption += " White is 0.";
  if (shows(Shading::no_cell)) caption += fmt::format(" Grey is {}.", words.blank);
  if (axes > 1 && shading.logarithmic)
    caption += " The scale is logarithmic, and its lightest shade takes all smaller values too.";
  if (axes > 2)
    caption += fmt::format(" Values are {} over all but the first two axes.", words.pooled);
  if (shading.scale > 1)
    caption +=
        fmt::format(" Values are {} over patches {} cells wide.", words.pooled, shading.scale);
  page.figure(words.name,
              axes == 1 ? profile_svg(map, words.label) : grid_svg(map, shading, words.label),
              caption);
}

}  // namespace sojourn::report
