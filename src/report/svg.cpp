#include "report/svg.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "report/html.hpp"

namespace sojourn::report {
namespace {

std::string coordinates(std::span<const Xy> points) {
  std::string text;
  std::string last;
  for (const Xy point : points) {
    std::string next = fmt::format("{:.1f},{:.1f} ", point.x, point.y);
    if (next != last) text += next;
    last = std::move(next);
  }
  return text;
}

}  // namespace

void Svg::line(std::span<const Xy> points, const Pen& pen) {
  if (points.size() < 2) return;
  body_ += fmt::format(
      R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="{}" stroke-linejoin="round")",
      coordinates(points), pen.colour, pen.width);
  if (!pen.dashes.empty()) body_ += fmt::format(R"( stroke-dasharray="{}")", pen.dashes);
  if (pen.opacity < 1) body_ += fmt::format(R"( opacity="{}")", pen.opacity);
  body_ += "/>\n";
}

void Svg::area(std::span<const Xy> outline, std::string_view fill, double opacity) {
  body_ += fmt::format("<polygon points=\"{}\" fill=\"{}\" opacity=\"{}\"/>\n",
                       coordinates(outline), fill, opacity);
}

void Svg::rectangle(Xy corner, Xy size, std::string_view fill) {
  body_ += fmt::format(R"(<rect x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" fill="{}"/>)",
                       corner.x, corner.y, size.x, size.y, fill);
}

void Svg::image(Xy corner, Xy size, std::string_view address) {
  body_ += fmt::format(
      "<image x=\"{:.2f}\" y=\"{:.2f}\" width=\"{:.2f}\" height=\"{:.2f}\" "
      "preserveAspectRatio=\"none\" href=\"{}\"/>\n",
      corner.x, corner.y, size.x, size.y, address);
}

void Svg::marker(Xy at, Marker shape, std::string_view fill, double radius) {
  const auto around = [&](std::initializer_list<Xy> offsets) {
    std::vector<Xy> points;
    for (const Xy offset : offsets)
      points.push_back({at.x + offset.x * radius, at.y + offset.y * radius});
    return points;
  };
  const Pen pen{fill, 1.8};
  switch (shape) {
    case Marker::circle:
    case Marker::ring:
      body_ += fmt::format(
          R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}" stroke="{}" stroke-width="1.5"/>)",
          at.x, at.y, radius - 0.5, shape == Marker::ring ? "#fff" : fill, fill);
      break;
    case Marker::halo:
      body_ += fmt::format(
          R"(<circle cx="{:.1f}" cy="{:.1f}" r="8" fill="none" stroke="{}" stroke-width="1.8"/>)",
          at.x, at.y, fill);
      break;
    case Marker::square: area(around({{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}), fill, 1); break;
    case Marker::diamond: area(around({{0, -1.4}, {1.4, 0}, {0, 1.4}, {-1.4, 0}}), fill, 1); break;
    case Marker::triangle: area(around({{0, -1.3}, {1.3, 1}, {-1.3, 1}}), fill, 1); break;
    case Marker::plus: line(around({{-1.3, 0}, {1.3, 0}, {0, 0}, {0, -1.3}, {0, 1.3}}), pen); break;
    case Marker::cross: line(around({{-1, -1}, {1, 1}, {0, 0}, {1, -1}, {-1, 1}}), pen); break;
    case Marker::down_arrow:
      line(around({{-1.2, 0}, {1.2, 0}, {0, 0}, {0, 3}, {-1, 1.8}, {0, 3}, {1, 1.8}}), {fill, 1.4});
      break;
  }
}

void Svg::text(Xy at, std::string_view words, Anchor anchor, bool upright) {
  constexpr std::array anchors{"start", "middle", "end"};
  std::string content = escape(words);
  if (const std::size_t power = words.find("10^");
      power != std::string_view::npos && words.find(' ') == std::string_view::npos) {
    content = fmt::format(R"({}<tspan dy="-5" font-size="12">{}</tspan>)",
                          escape(words.substr(0, power + 2)), escape(words.substr(power + 3)));
  }
  body_ += fmt::format(
      "<text transform=\"translate({:.1f} {:.1f}){}\" text-anchor=\"{}\">{}</text>\n", at.x, at.y,
      upright ? " rotate(-90)" : "", anchors.at(static_cast<std::size_t>(anchor)), content);
}

std::string Svg::finish(double height, std::string_view label) const {
  return fmt::format(
      "<svg width=\"{0}\" height=\"{1:.0f}\" viewBox=\"0 0 {0} {1:.0f}\" role=\"img\" "
      "aria-label=\"{2}\">\n{3}</svg>\n",
      width, height, escape(label), body_);
}

double text_width(std::string_view words) {
  return 7.3 * static_cast<double>(
                   std::ranges::count_if(words, [](char c) { return (c & 0xC0) != 0x80; }));
}

Xy Legend::add(std::string_view whole) {
  const std::string label =
      abridge(whole, static_cast<std::size_t>((svg_.width - left_ - 50) / text_width("x")));
  const double needed = 30 + text_width(label);
  if (next_.x > left_ && next_.x + needed > svg_.width) next_ = {left_, next_.y + 19};
  const Xy sample{next_.x + 12, next_.y - 4.5};
  svg_.text({next_.x + 30, next_.y}, label);
  next_.x += needed + 8;
  return sample;
}

}  // namespace sojourn::report
