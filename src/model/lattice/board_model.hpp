#pragma once

#include "model/checks.hpp"
#include "model/generator.hpp"
#include "model/lattice/start.hpp"

namespace sojourn::model {

/// What lattice walks and landscapes share: the states are cells of a board, and a step goes at
/// most one of a few moves.
class BoardModel : public Generator {
 public:
  [[nodiscard]] std::uint64_t steps() const final { return steps_; }
  [[nodiscard]] std::size_t axes() const final { return board_.axes(); }
  [[nodiscard]] Box state_box() const final { return board_.hull(); }
  bool for_each(Seeds seeds, double most,
                const std::function<void(const Point&)>& visit) const override;
  [[nodiscard]] const StartChances& start_chances() const final { return start_->chances(); }
  [[nodiscard]] PopulationMaker populations(const Execution& execution) const final;
  [[nodiscard]] std::string describe() const final;
  [[nodiscard]] const BoardModel* on_board() const final { return this; }

  [[nodiscard]] const Board& board() const { return board_; }
  [[nodiscard]] const Start& start() const { return *start_; }
  /// The moves: distinct and in lexicographic order.
  [[nodiscard]] const std::vector<Point>& deltas() const { return deltas_; }
  /// The displacements of one step, standing still included.
  [[nodiscard]] const Box& stride() const { return stride_; }
  /// A box that holds every living walker up to the given step.
  [[nodiscard]] Box reach(std::uint64_t step) const;

  /// Bounds on where walkers stand within the horizon.
  struct Extent {
    Box box;
    double cells;
  };
  /// It is tight if the cells are few beside reach(), which takes a search to find out.
  [[nodiscard]] const Extent& extent() const;

  /// What was replaced or left out of the spec, for the user to know.
  [[nodiscard]] const std::vector<FieldFault>& notes() const { return notes_; }

 protected:
  /// It takes the board, the start and the horizon from the spec.
  explicit BoardModel(const WalkSpec& spec);

  BoardModel(const BoardModel& other);

  /// For with_horizon().
  template <typename Kind>
  static std::shared_ptr<const Model> copy_with_horizon(const Kind& model, std::uint64_t steps) {
    check_steps(steps);
    auto copy = std::make_shared<Kind>(model);
    copy->steps_ = steps;
    return copy;
  }

  void add_delta(const Point& delta);
  void add_notes(const std::vector<FieldFault>& notes);

 private:
  Board board_;
  std::shared_ptr<const Start> start_;
  std::uint64_t steps_;
  std::vector<Point> deltas_;
  Box stride_{};
  std::vector<FieldFault> notes_;
  mutable std::mutex measuring_;
  mutable std::optional<Extent> extent_;
};

}  // namespace sojourn::model
