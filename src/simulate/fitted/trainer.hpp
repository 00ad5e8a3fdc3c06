#pragma once

#include "core/progress.hpp"
#include "core/thread_pool.hpp"
#include "simulate/fitted/learner.hpp"

namespace sojourn::simulate {

/// Fits one network to its own walkers. Some of them are scattered to states that it would not lead
/// them to. It refers to the goal.
class Trainer {
 public:
  Trainer(const Goal& goal, std::size_t alternative, Terms terms, Random random, Kernel kernel);

  /// The next phase, which takes twice the steps of the one before.
  void train(const ThreadPool& pool, Progress& progress);
  [[nodiscard]] std::uint64_t steps_of_next_phase() const;
  /// Progress counts a phase as so much.
  static std::uint64_t length_of(unsigned phase);

  [[nodiscard]] const GuideNetwork& network() const { return network_; }
  [[nodiscard]] Terms terms() const { return learner_.terms(); }
  [[nodiscard]] unsigned phases() const { return phases_; }
  /// The steps that each walker takes from one update to the next.
  [[nodiscard]] std::uint64_t stretch() const { return std::uint64_t{16} << phases_; }
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  /// The log of the mean of h at the start.
  [[nodiscard]] double forecast() const { return forecast_; }

 private:
  /// The walkers that one thread moves.
  struct Group {
    Random random;
    std::vector<GuidedWalker> walkers{};
  };

  void restart(Group& group, std::size_t walker, GuidedStep& step, Examples& out) const;
  void walk(Group& group, std::size_t number, GuidedStep& step, Examples& out) const;

  const Goal& goal_;
  std::size_t alternative_;
  Kernel kernel_;
  GuideNetwork network_;
  Learner learner_;
  std::vector<Group> groups_;
  unsigned phases_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t steps_of_last_phase_ = 0;
  double forecast_ = 0;
};

}  // namespace sojourn::simulate
