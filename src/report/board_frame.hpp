#pragma once

#include <functional>
#include <string>

#include "records/summary.hpp"
#include "report/svg.hpp"

namespace sojourn::report {

/// Where a rectangle of cells lies in a figure, with row 0 at the top.
class BoardFrame {
 public:
  /// The cells from `first` to `last`.
  BoardFrame(Cell first, Cell last, double top);

  /// The middle of a cell.
  [[nodiscard]] Xy at(double row, double column) const;
  [[nodiscard]] Xy top_left() const { return corner_; }
  [[nodiscard]] Xy bottom_right() const;
  [[nodiscard]] double cell_size() const { return std::min(cell_.x, cell_.y); }
  /// The figure's height.
  [[nodiscard]] double foot() const { return bottom_right().y + 50; }

  /// Fills the frame with a patch for each character, as one image, which leaves no seams.
  void paint(Svg& svg, const std::vector<std::string>& rows,
             const std::function<std::string(char)>& colour_of) const;
  void label_axes(Svg& svg) const;

 private:
  Cell first_;
  Cell last_;

  Xy corner_;
  Xy cell_;
};

}  // namespace sojourn::report
