#include "report/board_frame.hpp"

#include <algorithm>

#include "report/png.hpp"
#include "report/scale.hpp"

namespace sojourn::report {

BoardFrame::BoardFrame(Cell first, Cell last, double top)
    : first_(std::move(first)), last_(std::move(last)) {
  const auto rows = static_cast<double>(last_[0] - first_[0] + 1);
  const auto columns = static_cast<double>(last_[1] - first_[1] + 1);
  const double square = std::min({370 / columns, 370 / rows, 36.0});
  cell_ = {std::max(square, 30 / columns), std::max(square, 30 / rows)};  // a strip stays visible
  corner_ = {(Svg::usual_width + 50 - cell_.x * columns) / 2, top + 4};
}

Xy BoardFrame::at(double row, double column) const {
  return {corner_.x + (column - static_cast<double>(first_[1]) + 0.5) * cell_.x,
          corner_.y + (row - static_cast<double>(first_[0]) + 0.5) * cell_.y};
}

Xy BoardFrame::bottom_right() const {
  return at(static_cast<double>(last_[0]) + 0.5, static_cast<double>(last_[1]) + 0.5);
}

void BoardFrame::paint(Svg& svg, const std::vector<std::string>& rows,
                       const std::function<std::string(char)>& colour_of) const {
  const Xy end = bottom_right();
  svg.image(corner_, {end.x - corner_.x, end.y - corner_.y}, png_address(rows, colour_of));
}

void BoardFrame::label_axes(Svg& svg) const {
  const Xy end = bottom_right();
  const auto ticks = [&](std::size_t axis, double room) {
    return make_ticks(ScaleKind::whole, static_cast<double>(first_[axis]) - 0.4,
                      static_cast<double>(last_[axis]) + 0.4,
                      std::clamp(static_cast<int>(room), 2, 10));
  };
  const Pen pen{colour::ink, 1};
  double widest = 0;
  for (const Tick& tick : ticks(0, (end.y - corner_.y) / 28)) {
    svg.line({corner_.x - 6, at(tick.at, 0).y}, {corner_.x, at(tick.at, 0).y}, pen);
    svg.text({corner_.x - 9, at(tick.at, 0).y + 4.5}, tick.label, Anchor::end);
    widest = std::max(widest, text_width(tick.label));
  }
  const double label = text_width(std::to_string(std::max(-first_[1], last_[1])));
  for (const Tick& tick : ticks(1, (end.x - corner_.x) / (30 + 1.5 * label))) {
    svg.line({at(0, tick.at).x, end.y}, {at(0, tick.at).x, end.y + 6}, pen);
    svg.text({at(0, tick.at).x, end.y + 21}, tick.label, Anchor::middle);
  }
  svg.text({std::max(12.0, corner_.x - widest - 20), (corner_.y + end.y) / 2}, "row",
           Anchor::middle, true);
  svg.text({(corner_.x + end.x) / 2, end.y + 41}, "column", Anchor::middle);
}

}  // namespace sojourn::report
