#pragma once

#include "simulate/fitted/step.hpp"

namespace sojourn::simulate {

using Clocks = std::array<float, most_clocks>;

/// States that walkers have visited, and what log h should be there.
struct Examples {
  struct One {
    double time_left;
    /// log h.
    double value;
    /// The functions of time. They are 0 where the error says nothing of other states.
    Clocks clocks;
    /// By how much the value seems too low, and how that falls with the constant weight of each
    /// function.
    double error = 0;
    Clocks slopes{};
    double weight = 1;
  };

  void add(const One& one, std::span<const double> its_inputs) {
    list.push_back(one);
    inputs.insert(inputs.end(), its_inputs.begin(), its_inputs.end());
  }

  std::vector<One> list{};
  /// Those of each in turn.
  std::vector<double> inputs{};
  bool have_draws = false;
};

/// The terms of a network that are fitted. With each input's own alone, h is a sum over the members
/// of a population. Among many unlike ones, the other terms can lead walkers astray.
enum class Terms : bool { all, own };

/// Changes a network's weights so as to lower its errors.
class Learner {
 public:
  Learner(const Goal& goal, Terms terms, Kernel kernel)
      : is_survival_(goal.question.is_survival()), terms_(terms), kernels_(kernel) {}

  [[nodiscard]] Terms terms() const { return terms_; }

  /// `phases` are those that have passed, and the steps shrink within each. `step` follows the
  /// network.
  void learn(std::span<Examples> examples, double phases, GuidedStep& step, Random& random,
             GuideNetwork& network);

 private:
  void set_speeds(const NetworkLayout& layout, double phases);

  bool is_survival_;
  Terms terms_;
  NetworkKernels kernels_;
  AdamState adam_;
  /// What is left of the start in Adam's mean squares.
  double fading_ = 1;
};

}  // namespace sojourn::simulate
