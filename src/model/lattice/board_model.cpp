#include "model/lattice/board_model.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "model/state_space.hpp"

namespace sojourn::model {

BoardModel::BoardModel(const WalkSpec& spec)
    : board_(spec), start_(std::make_shared<const Start>(spec, board_)), steps_(spec.steps) {
  add_notes(board_.terrain().notes());
  add_notes(start_->notes());
}

BoardModel::BoardModel(const BoardModel& other)
    : Generator(other),
      board_(other.board_),
      start_(other.start_),
      steps_(other.steps_),
      deltas_(other.deltas_),
      stride_(other.stride_) {}

void BoardModel::add_delta(const Point& delta) {
  deltas_.push_back(delta);
  stride_ = stride_.including(delta);
}

void BoardModel::add_notes(const std::vector<FieldFault>& notes) {
  notes_.insert(notes_.end(), notes.begin(), notes.end());
}

bool BoardModel::for_each(Seeds seeds, double most,
                          const std::function<void(const Point&)>& visit) const {
  if ((seeds == Seeds::start ? start_->most_cells() : board_.hull().cells()) > 64 * most)
    return false;
  if (seeds == Seeds::start) {
    start_->for_each(board_, visit);
    return true;
  }
  board_.hull().for_each(axes(), [&](Point cell) {
    if (board_.land(cell).kind == Landing::lands) visit(cell);
  });
  return true;
}

std::string BoardModel::describe() const {
  std::vector<std::string> sizes;
  for (const Range range : std::span(board_.bounds()).first(axes()))
    sizes.push_back(range.is_bounded() ? std::to_string(range.size()) : "inf");
  const std::string start = start_->is_uniform()    ? "a uniform start"
                            : start_->is_weighted() ? "a weighted start"
                                                    : format_cell(start_->box().cell(0), axes());
  return fmt::format("{} cells, {}, from {}", join(sizes, " x "), counted(deltas_.size(), "move"),
                     start);
}

Box BoardModel::reach(std::uint64_t step) const {
  Box box = start_->box().grown(stride_, static_cast<std::int64_t>(step));
  for (std::size_t axis = 0; axis < axes(); ++axis) {
    const Range bounds = board_.bounds()[axis];
    if (board_.wraps(axis) && !bounds.contains(box[axis])) box[axis] = bounds;
  }
  return box.within(board_.hull());
}

const BoardModel::Extent& BoardModel::extent() const {
  const std::lock_guard lock(measuring_);
  if (extent_) return *extent_;
  const Box box = reach(steps_);
  const double most = std::min(box.cells() / 16, 0x1p20 / most_moves(1));
  const auto states = start_->most_cells() <= most
                          ? StateSpace::explore(*this, Search::to_horizon(*this), most, {})
                          : std::nullopt;
  return extent_.emplace(states
                             ? Extent{states->bounding_box(), static_cast<double>(states->size())}
                             : Extent{box, box.cells()});
}

}  // namespace sojourn::model
