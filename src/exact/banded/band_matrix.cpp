#include "exact/banded/band_matrix.hpp"

#include <atomic>
#include <tuple>

namespace sojourn::exact {
namespace {

using model::Generator;

/// Fills the matrix breadth first. An entry belongs to the one cell that its step begins on, so
/// threads can take the cells of a level in any order.
template <typename Number>
class Filler {
 public:
  using Matrix = BandMatrix<Number>;

  Filler(const BandLayout& layout, Matrix& matrix) : layout_(layout), matrix_(matrix) {}

  void leave(std::uint32_t from) {
    layout_.model.transitions(layout_.box.cell(from), row_);
    for (const model::Transition<ExtFloat>& one : row_) {
      if (!one.survives()) continue;
      const std::ptrdiff_t to = layout_.index(one.target);
      layout_.backward ? add(from, to, one.chance) : add(to, from, one.chance);
      const std::atomic_ref visit(matrix_.visits[static_cast<std::size_t>(to)]);
      if (visit.load(std::memory_order_relaxed) == Matrix::never &&
          visit.exchange(Matrix::reached, std::memory_order_relaxed) == Matrix::never)
        found.push_back(static_cast<std::uint32_t>(to));
    }
  }

  std::vector<std::uint32_t> found;
  std::vector<typename Matrix::Entry> others;
  ExtFloat least_chance{1};

 private:
  void add(std::ptrdiff_t row, std::ptrdiff_t column, ExtFloat exact) {
    least_chance = std::min(least_chance, exact);
    Number chance{};
    if constexpr (std::is_same_v<Number, double>) {
      chance = exact.to_double();
    } else {
      chance = exact;
    }
    const std::vector<std::ptrdiff_t>& offsets = layout_.offsets;
    const auto offset = std::ranges::find(offsets, column - row);
    if (offset == offsets.end()) return others.push_back({row, column, chance});
    const std::ptrdiff_t slice =
        row / band_lanes * std::ssize(offsets) + (offset - offsets.begin());
    matrix_.diagonals[static_cast<std::size_t>(slice * band_lanes + row % band_lanes)] += chance;
  }

  const BandLayout& layout_;
  Matrix& matrix_;
  model::Transitions<ExtFloat> row_;
};

}  // namespace

BandLayout::BandLayout(const model::BoardModel& rules, Direction direction)
    : model(rules),
      axes(rules.axes()),
      backward(direction == Direction::backward),
      box(backward ? rules.state_box() : rules.extent().box),
      strides(box.strides()),
      rows(in_whole_slices(static_cast<std::ptrdiff_t>(box.cells()))),
      offsets{0} {
  for (const model::Point& delta : rules.deltas()) {
    const std::ptrdiff_t offset = (backward ? 1 : -1) * model::dot(strides, delta);
    if (std::abs(offset) < rows && std::ranges::count(offsets, offset) == 0)
      offsets.push_back(offset);
  }
  std::ranges::sort(offsets);
}

template <typename Number>
BandMatrix<Number>::BandMatrix(const BandLayout& layout, const ThreadPool& pool,
                               const Execution& execution)
    : diagonals(static_cast<std::size_t>(layout.rows) * layout.offsets.size()),
      visits(static_cast<std::size_t>(layout.rows)) {
  std::vector<std::uint32_t> level;
  layout.model.for_each(layout.backward ? Generator::Seeds::everywhere : Generator::Seeds::start,
                        layout.box.cells(), [&](const model::Point& cell) {
                          level.push_back(static_cast<std::uint32_t>(layout.index(cell)));
                          visits[level.back()] = reached;
                        });
  struct alignas(64) Apart : Filler<Number> {};
  std::vector<Apart> fillers(pool.size(), {Filler<Number>(layout, *this)});
  for (std::uint64_t step = 0; step < layout.model.steps() && !level.empty(); ++step) {
    constexpr std::size_t cells_per_task = 256;
    const auto fill = [&](std::uint64_t task, std::uint64_t end, unsigned thread) {
      for (std::size_t i = task * cells_per_task; i < std::min(end * cells_per_task, level.size());
           ++i) {
        if (i % cells_per_task == 0) check_stop(execution);
        fillers[thread].leave(level[i]);
      }
    };
    const std::size_t tasks = (level.size() - 1) / cells_per_task + 1;
    tasks == 1 ? fill(0, 1, 0) : pool.for_each(tasks, fill);
    for (const std::uint32_t cell : level) visits[cell] = left;
    level.clear();
    for (Filler<Number>& filler : fillers) {
      level.insert(level.end(), filler.found.begin(), filler.found.end());
      filler.found.clear();
    }
  }

  for (const Filler<Number>& filler : fillers) {
    others.insert(others.end(), filler.others.begin(), filler.others.end());
    least_chance = std::min(least_chance, filler.least_chance);
  }
  std::ranges::stable_sort(others, {},
                           [](const Entry& one) { return std::tuple(one.row, one.column); });
  bandwidth = std::max(-layout.offsets.front(), layout.offsets.back());
  for (std::size_t i = 0, length = 0; i < others.size(); ++i) {
    bandwidth = std::max(bandwidth, std::abs(others[i].row - others[i].column));
    length = i > 0 && others[i - 1].row == others[i].row ? length + 1 : 1;
    longest_row = std::max(longest_row, length);
  }
  bandwidth = in_whole_slices(std::max<std::ptrdiff_t>(1, bandwidth));
  longest_row += layout.offsets.size();
}

template struct BandMatrix<double>;
template struct BandMatrix<ExtFloat>;

}  // namespace sojourn::exact
