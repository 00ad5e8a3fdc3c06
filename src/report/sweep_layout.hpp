// Where the points of a sweep go in a figure of small panels.
#pragma once

#include <functional>

#include "records/run.hpp"
#include "report/chart.hpp"

namespace sojourn::report {

bool is_numeric(const input::SweepAxis& axis);
/// Whether a key says how to simulate, and so leaves the answer as it is.
bool is_of_simulation(std::string_view key);

/// One swept key goes along the bottom. Methods have their colours; with only one, another key
/// takes them if it has few values. Each combination of the other keys has a panel.
struct SweepLayout {
  struct Series {
    /// It has its name, looks and panel, and no data.
    DataSeries empty;
    /// From left to right, each with its position.
    std::vector<std::pair<std::size_t, double>> points{};
  };

  /// `method_of` is empty for a point that is to be left out.
  SweepLayout(const input::Sweep& sweep, std::size_t key,
              const std::function<std::string(std::size_t point)>& method_of);

  ChartAxis x;
  /// Empty if there is only one.
  std::vector<std::string> panels;
  std::vector<Series> series;
};

/// "size = [8, 8]; steps = 30", without the keys that `is_left_out` picks.
std::string title_of(const input::Sweep& sweep, std::size_t point,
                     const std::function<bool(std::size_t axis)>& is_left_out);

}  // namespace sojourn::report
