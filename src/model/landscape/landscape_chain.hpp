// The spatial absorbing Markov chain of Fletcher and others (2019).
#pragma once

#include "model/landscape/spacing.hpp"
#include "model/lattice/board_model.hpp"
#include "sojourn/model/landscape.hpp"

namespace sojourn::model {

/// A Layer, by the index of a cell.
struct LayerValues {
  explicit LayerValues(const Layer& layer);

  [[nodiscard]] double operator[](std::size_t cell) const {
    return raster ? raster->values[cell] : number;
  }
  [[nodiscard]] ExtFloat rounded(std::size_t cell) const {
    return raster ? ExtFloat(raster->values[cell]) : rounded_number;
  }
  [[nodiscard]] Rational exact(std::size_t cell) const {
    return raster ? raster->exact(cell) : exact_number;
  }

  /// Null if one number holds for every cell.
  Raster raster;
  Rational exact_number;
  ExtFloat rounded_number;
  double number = 0;
};

/// One step: the walker dies by each mortality with its chance on the cell where it stands, stays
/// with the chance `fidelity`, and otherwise moves to a neighbour in proportion to
/// 2 / ((resistance here + there) * distance). Ending the step on a target ends the walk.
///
/// On its board, a cell without data is a wall and a target is a certain trap.
class LandscapeChain final : public BoardModel {
 public:
  /// A mortality, or the fidelity.
  struct Fate {
    LayerValues chance;
    /// no_exit for the fidelity.
    std::uint32_t exit;
  };

  /// What the layers give, once they are checked.
  struct Ground {
    explicit Ground(const LandscapeSpec& spec);

    /// Only its board, its start and its horizon are set.
    WalkSpec walk;
    std::vector<FieldFault> notes;
  };

  explicit LandscapeChain(const LandscapeSpec& spec) : LandscapeChain(spec, Ground(spec)) {}

  [[nodiscard]] const std::vector<std::string>& exit_names() const override { return exit_names_; }
  void transitions(const Point& from, Transitions<ExtFloat>& out) const override;
  /// The length of a diagonal is cut to 200 bits.
  void transitions(const Point& from, Transitions<Rational>& out) const override;
  void require_fractions() const override;
  [[nodiscard]] double roundings() const override { return roundings_; }
  [[nodiscard]] double most_moves(double states) const override {
    return states * static_cast<double>(deltas().size() + fates_.size());
  }
  [[nodiscard]] std::uint64_t safe_steps() const override {
    return exit_names_.size() == 1 ? steps() : 0;
  }
  [[nodiscard]] std::uint64_t named_fingerprint() const override;
  [[nodiscard]] std::shared_ptr<const Model> with_horizon(std::uint64_t steps) const override {
    return copy_with_horizon(*this, steps);
  }

  [[nodiscard]] const Grid& grid() const { return *grid_; }
  [[nodiscard]] const LayerValues& resistance() const { return resistance_; }
  /// The mortalities, and last the fidelity.
  [[nodiscard]] const std::vector<Fate>& fates() const { return fates_; }
  /// The exit of a walker who ends a step on a cell of this type, or no_exit.
  [[nodiscard]] std::uint32_t exit_on(CellType type) const { return exit_by_type_[type]; }
  [[nodiscard]] const Spacing& spacing() const { return spacing_; }

 private:
  LandscapeChain(const LandscapeSpec& spec, const Ground& ground);

  [[nodiscard]] std::uint64_t find_fingerprint() const override;
  std::uint32_t number_exit(const std::string& name);
  void check_fates();
  [[nodiscard]] double sum_of_fates(std::size_t cell) const;
  /// Writes the fates' chances into the first transitions, and returns the chance of moving.
  Rational list_fates(std::size_t cell, Transitions<Rational>& out) const;
  ExtFloat list_fates(std::size_t cell, Transitions<ExtFloat>& out) const;
  /// The same by way of fractions.
  ExtFloat round_fates(std::size_t cell, Transitions<ExtFloat>& out) const;
  template <typename Number, typename Conductance>
  void list_transitions(const Point& from, Conductance conductance, Transitions<Number>& out) const;

  Map grid_;
  Spacing spacing_;
  LayerValues resistance_;
  std::vector<Fate> fates_;
  std::vector<std::string> exit_names_;
  std::vector<std::uint32_t> exit_by_type_{no_exit, no_exit};
  /// If no fate has a raster: their list, and the chance of moving.
  Transitions<ExtFloat> fates_everywhere_;
  ExtFloat moving_everywhere_;
  double roundings_ = 0;
};

}  // namespace sojourn::model
