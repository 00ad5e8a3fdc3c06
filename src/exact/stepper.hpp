// The dynamic program, which moves the chances of all states on by one step at a time.
#pragma once

#include <memory>

#include "exact/float_vectors.hpp"
#include "model/generator.hpp"

namespace sojourn::exact {

/// Forward, a vector holds the chance of being alive on each state. Backward, it holds the survival
/// from each.
enum class Direction : bool { forward, backward };

struct IntegerVector;

/// Lays a model out for the dynamic program, and makes vectors that start at step 0. They refer to
/// it. Making either throws LimitError if the memory does not suffice.
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// The length of a vector, and about how many of its entries all the steps update.
  [[nodiscard]] virtual double size() const = 0;
  [[nodiscard]] virtual double updates() const = 0;

  /// Those that a walker can stand on, or only those that it may have to leave within the horizon.
  enum class States : bool { all, left };
  /// It takes a state and its index in a vector.
  using Visit = std::function<void(const model::Point&, std::size_t)>;
  virtual void for_each_state(States which, const Visit& visit) const = 0;

  /// The most that is lost by leaving out states that walkers seldom reach.
  [[nodiscard]] virtual ExtFloat truncation_error() const { return {}; }
  /// The bound for a total, if it takes `more` roundings beside those of the steps.
  [[nodiscard]] virtual double error_bound(double more) const = 0;

  /// Throws LimitError unless two vectors with this size of entry fit.
  virtual void require_vectors(double bytes_per_value) const = 0;

  /// Calls run(vector) in doubles and, if that returns false, again in extended floats.
  template <typename Run>
  void solve(Run run) const {
    if (std::optional<ScaledVector> vector = in_doubles(); vector && run(*vector)) return;
    require_vectors(sizeof(ExtFloat));
    ExtFloatVector vector(in_ext_floats());
    run(vector);
  }

 private:
  /// Nothing unless ScaledVector::suits() the model.
  [[nodiscard]] virtual std::optional<ScaledVector> in_doubles() const = 0;
  [[nodiscard]] virtual std::unique_ptr<StateVector<ExtFloat>> in_ext_floats() const = 0;
};

/// One that can step in exact integers too.
class IntegerStepper : public Stepper {
 public:
  [[nodiscard]] virtual IntegerVector in_integers() const = 0;
};

}  // namespace sojourn::exact
