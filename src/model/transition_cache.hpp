#pragma once

#include "model/generator.hpp"

namespace sojourn::model {

/// The transitions of the states that one thread has met lately.
class TransitionCache {
 public:
  explicit TransitionCache(const Generator& model) : model_(&model) {}

  /// They last until the next call.
  const Transitions<ExtFloat>& operator[](const Point& state) {
    // It starts small, as many populations take only a few steps.
    if (++calls_ > 8 * slots_.size() && slots_.size() < most_slots)
      slots_.resize(2 * slots_.size());
    auto& [known, row] =
        slots_[(PointHash()(state) * 0x9E3779B97F4A7C15U >> 52U) & (slots_.size() - 1)];
    if (row.empty() || known != state) model_->transitions(known = state, row);
    return row;
  }

 private:
  static constexpr std::size_t most_slots = 2048;

  const Generator* model_;
  std::size_t calls_ = 0;
  std::vector<std::pair<Point, Transitions<ExtFloat>>> slots_{1};
};

}  // namespace sojourn::model
