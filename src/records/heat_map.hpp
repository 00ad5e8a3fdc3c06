#pragma once

#include <optional>
#include <vector>

#include "core/ext_float.hpp"
#include "model/geometry.hpp"
#include "sojourn/model/walk.hpp"

namespace sojourn::records {

/// Values by cell, pooled into few enough patches to draw. One axis makes a single row.
struct HeatMap {
  Cell first;
  Cell last;
  std::int64_t scale = 1;
  std::vector<std::vector<std::optional<Probability>>> rows;
};

/// Pools values over patches of the first two axes, and over all other axes.
class HeatMapBuilder {
 public:
  enum class Pool : bool { sum, mean };

  /// The box holds every cell that will be added. `size` is the most patches on a side.
  HeatMapBuilder(const model::Box& box, std::size_t axes, std::int64_t size);

  void add(const model::Point& cell, ExtFloat value);
  [[nodiscard]] HeatMap finish(Pool pool) const;

 private:
  bool is_line_;
  model::Range rows_;
  model::Range columns_;
  std::int64_t scale_;
  /// The sum and the count of each patch.
  std::vector<std::vector<std::pair<ExtFloat, double>>> patches_;
};

}  // namespace sojourn::records
