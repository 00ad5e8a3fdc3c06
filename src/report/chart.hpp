#pragma once

#include <string>
#include <vector>

#include "report/scale.hpp"
#include "report/svg.hpp"

namespace sojourn::report {

struct ChartAxis {
  std::string label{};
  ScaleKind kind = ScaleKind::linear;
  /// If given, these replace the round values.
  std::vector<Tick> ticks{};
  /// Values that the axis takes in even if no datum does.
  std::vector<double> includes{};
};

/// A value with its interval. On a log axis, minus infinity stands for 0: such a value is left
/// out, and such a lower end runs to the foot of the chart. NaN leaves a gap in a line.
struct Datum {
  double x = 0;
  double y = 0;
  double lower = y;
  double upper = y;
  /// Whether the interval misses the exact value. It is then circled.
  bool misses = false;
};

struct DataSeries {
  enum class Style {
    line,
    /// Markers, with bars for the intervals.
    points,
    /// The area between the ends.
    band,
  };

  /// For the legend; an unnamed series has no entry.
  std::string name{};
  Style style = Style::line;
  Pen pen{};
  Marker marker = Marker::circle;
  std::vector<Datum> data{};
  /// To the right, in the units of the figure. It is only for an axis of names.
  double shift = 0;
  std::size_t panel = 0;
  /// Of its markers and bars, so that later ones do not hide it.
  double scale = 1;
  /// Whether a line joins its markers.
  bool is_joined = false;
};

struct Chart {
  ChartAxis x{};
  ChartAxis y{};
  /// Later ones are drawn on top.
  std::vector<DataSeries> series{};
  double height = 230;
  double marker_radius = 3.5;
  /// The titles of small panels, which share the axes; they may break at a semicolon. Without any
  /// there is one panel.
  std::vector<std::string> panels{};

  [[nodiscard]] std::string svg() const;
};

}  // namespace sojourn::report
