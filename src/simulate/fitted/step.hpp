// One step under a fitted guide: each rate times h after the move over h before it, with the exact
// likelihood ratio.
#pragma once

#include "core/ext_float.hpp"
#include "simulate/fitted/goal.hpp"
#include "simulate/fitted/network.hpp"

namespace sojourn::simulate {

struct GuidedWalker {
  Variables state{};
  double time_left = 0;
  /// Minus infinity once it has failed.
  double log_weight = 0;
  /// log h. It is 0 once the walk has ended.
  double value = 0;
  std::uint64_t age = 0;
  bool has_ended = false;
  /// Whether its last step, in continuous time, showed that h was far too low.
  bool is_underrated = false;
  /// Then it only avoids the moves that fail at once.
  bool is_unguided = false;
  /// That of its last move.
  std::uint32_t exit = model::no_exit;

  /// The log of what it can be expected to bring.
  [[nodiscard]] double worth() const { return log_weight + value; }
};

/// It refers to the goal and the network, and serves one thread.
class GuidedStep {
 public:
  /// Whether the model is as it is, or has neither the other alternatives nor the events that
  /// cannot bear on this one. That is quicker to learn from, and gives no less. There a walker may
  /// come where the rules make no sense, and then it fails.
  enum class Scope : bool { whole, alone };

  GuidedStep(const Goal& goal, std::size_t alternative, Scope scope, Kernel kernel);

  void follow(const GuideNetwork& network);

  /// It has not been looked at.
  GuidedWalker start(Random& random);
  /// Sets its value.
  void look_at(GuidedWalker& walker);
  /// For the walker that was last looked at, or that last stepped.
  /// It sets `residual`, unless that is null, to how much log h is too low by the backward
  /// equation.
  void step(GuidedWalker& walker, Random& random, double* residual = nullptr);
  /// The inputs of that walker.
  [[nodiscard]] std::span<const double> inputs() const { return values_; }
  const NetworkEvaluation& evaluate(std::span<const double> inputs, double time_left);
  [[nodiscard]] const NetworkEvaluation& evaluation() const { return at_; }

  struct ScatteredMove {
    /// Before it.
    std::span<const double> inputs;
    double total_rate;
    std::span<const GuideInputs::Change> changes;
    /// Its true chance, and that with which it was drawn.
    double chance;
    double drawn_chance;
    bool ends_walk;
  };
  using Visit = std::function<void(const ScatteredMove&)>;
  /// Makes some moves with little or no regard to their rates, and a pull on some inputs. It needs
  /// no network. A move that ends the walk is visited, but not made.
  void scatter(Variables& state, Random& random, const Visit& visit = {});

  std::uint64_t steps = 0;
  /// Unless it is null, a step that draws adds to this what its outcomes that meet the goal bring,
  /// and takes one of the others. Such outcomes come too seldom to be left to chance twice.
  ExtFloat* collected = nullptr;

 private:
  void list(const Variables& state, Random& random);
  [[nodiscard]] std::span<const GuideInputs::Change> changes_of(std::size_t move) const;
  /// The walker's credit if the move ends its walk.
  std::optional<double> find_end(const Variables& state, ListedMove& move);
  void find_ratios();
  /// Takes the moves that meet the goal out of the choice. Returns their rates times their credits.
  double set_goal_aside();
  /// Returns their sum.
  double find_guided_rates(const GuidedWalker& walker, double others);
  double slope_by_time(const GuidedWalker& walker);
  double limit_rates(GuidedWalker& walker, double guided, double total, double others);
  [[nodiscard]] double longest_wait(const GuidedWalker& walker) const {
    return 0.15 * (walker.time_left + network_->shortest_time);
  }
  /// Whether it jumps before its rates are worked out again.
  bool wait(GuidedWalker& walker, double guided, double total, double aside, Random& random) const;
  void try_step(GuidedWalker& walker, Random& random, double* residual);
  double find_residual(const GuidedWalker& walker, double guided, double total);
  void end(GuidedWalker& walker, double credit) const;

  const Goal& goal_;
  std::size_t alternative_;
  const GuideInputs& inputs_;
  Scope scope_;
  NetworkKernels kernels_;
  std::unique_ptr<MoveLister> lister_;
  const GuideNetwork* network_ = nullptr;
  /// By input, how its value enters the network.
  struct Entry {
    std::uint32_t place;
    double origin;
    double per_unit;
    /// Its gate is this plus the rest of 1 times its size.
    float fixed_gate;
  };
  std::vector<Entry> entries_;

  std::vector<double> values_;
  NetworkEvaluation at_;
  MoveList list_;
  std::vector<GuideInputs::Change> changes_;
  NetworkMoves moves_;
  /// By move.
  std::vector<std::optional<double>> ends_;
  std::vector<double> guided_;
  Variables after_;
};

}  // namespace sojourn::simulate
