#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include <string>
#include <vector>

#include "core/ext_float.hpp"
#include "model/geometry.hpp"
#include "model/start_chances.hpp"
#include "sojourn/model/walk.hpp"

namespace sojourn::model {

class BoardModel;
class Lattice;

/// One thing that a step can lead to: a state, or an exit.
template <typename Number>
struct Transition {
  static constexpr std::uint32_t no_exit = ~0U;

  /// Positive.
  Number chance{};
  /// An index into Model::exit_names().
  std::uint32_t exit = no_exit;
  Point target{};
  /// For an exit on a board: whether the walker died on `target`, after it had moved there.
  bool landed = false;

  [[nodiscard]] bool survives() const { return exit == no_exit; }
};

template <typename Number>
using Transitions = std::vector<Transition<Number>>;

/// An absorbing Markov model with a horizon: what every solver and estimator is written against.
/// It is immutable, so any thread may use it.
///
/// A state is a Point of axes() integers, such as a cell's coordinates or the number of a chain's
/// state.
class Model {
 public:
  /// The states on which walkers do start, or all on which they could.
  enum class Seeds : bool { start, everywhere };

  virtual ~Model() = default;

  /// The horizon.
  [[nodiscard]] virtual std::uint64_t steps() const = 0;
  /// The ways in which a walk can end. The last is "never", for walkers that live for ever.
  [[nodiscard]] virtual const std::vector<std::string>& exit_names() const = 0;

  [[nodiscard]] virtual std::size_t axes() const = 0;
  /// Every state lies in this box, which may be unbounded.
  [[nodiscard]] virtual Box state_box() const = 0;

  /// Whether a state's integers say where it lies. If not, results show its name.
  [[nodiscard]] virtual bool has_coordinates() const { return true; }
  [[nodiscard]] virtual std::string name_of(const Point& state) const {
    return format_cell(state, axes());
  }

  /// Visits states in a fixed order. It may instead return false if there are far more than `most`.
  virtual bool for_each(Seeds seeds, double most,
                        const std::function<void(const Point&)>& visit) const = 0;
  /// In the order of for_each().
  [[nodiscard]] virtual const StartChances& start_chances() const = 0;

  /// Whether a walker that is put on this state has taken an exit already, at step 0. No step leads
  /// to such a state. Its one transition is that exit, and counts as no step.
  [[nodiscard]] virtual bool has_ended(const Point& /*state*/) const { return false; }
  /// The chance of starting on such a state.
  [[nodiscard]] virtual Rational ended_at_start() const { return {}; }
  /// Whether walkers start on an exit, and take a step all the same.
  [[nodiscard]] virtual bool is_first_return() const { return false; }

  /// Replaces `out` with all that one step from a state can lead to. A target or an exit may occur
  /// more than once. A rounded chance has at most roundings() roundings.
  virtual void transitions(const Point& from, Transitions<ExtFloat>& out) const = 0;
  virtual void transitions(const Point& from, Transitions<Rational>& out) const = 0;
  /// Those of them that are exits, each with the state on which it ends the walk as its target: the
  /// one that the walker arrives on, or else the one that it leaves.
  virtual void deaths(const Point& from, Transitions<ExtFloat>& out) const {
    transitions(from, out);
    std::erase_if(out, [](const Transition<ExtFloat>& one) { return one.survives(); });
    for (Transition<ExtFloat>& one : out) one.target = one.landed ? one.target : from;
  }
  [[nodiscard]] virtual double roundings() const = 0;
  /// Throws InputError if the Rational chances are only very close.
  virtual void require_fractions() const {}
  /// The most moves that so many states have in all. A move gives at most three transitions.
  [[nodiscard]] virtual double most_moves(double states) const = 0;

  /// Walkers can reach at least this many states. It is a quick bound, for refusing hopeless work.
  [[nodiscard]] virtual double fewest_reachable() const { return 1; }
  /// No walker can die in this many steps. A lower bound, and at most the horizon.
  [[nodiscard]] virtual std::uint64_t safe_steps() const = 0;
  /// Whether a walker's fate also depends on where it has been, which transitions() leaves out.
  [[nodiscard]] virtual bool has_memory() const { return false; }

  /// Tells models apart, so that each has random streams of its own. Names do not enter it.
  [[nodiscard]] std::uint64_t fingerprint() const {
    std::call_once(hashed_, [&] { fingerprint_ = find_fingerprint(); });
    return fingerprint_;
  }
  /// The same with the names that results show: the key under which they are stored.
  [[nodiscard]] virtual std::uint64_t named_fingerprint() const = 0;

  /// Not null if the states are the cells of a board.
  [[nodiscard]] virtual const BoardModel* on_board() const { return nullptr; }
  /// Not null if the fast paths apply that need one rule for all cells.
  [[nodiscard]] virtual const Lattice* lattice() const { return nullptr; }

  /// One object for all who ask while any of them holds it, in which they may keep what they have
  /// worked out about the model. All must ask for the same type.
  template <typename Scratch>
  [[nodiscard]] std::shared_ptr<Scratch> shared_scratch() const {
    const std::lock_guard lock(sharing_);
    auto held = std::static_pointer_cast<Scratch>(scratch_.lock());
    if (!held) scratch_ = held = std::make_shared<Scratch>();
    return held;
  }

 private:
  [[nodiscard]] virtual std::uint64_t find_fingerprint() const = 0;

  mutable std::mutex sharing_;
  mutable std::weak_ptr<void> scratch_;

  mutable std::once_flag hashed_;
  mutable std::uint64_t fingerprint_ = 0;
};

}  // namespace sojourn::model

namespace sojourn {

const model::Model& model_of(const Walk& walk);
/// The same, for work that goes to the horizon without leaps. Throws LimitError if that is too far.
const model::Model& stepped_model_of(const Walk& walk);

}  // namespace sojourn
