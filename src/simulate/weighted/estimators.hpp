// Estimators whose answer is the mean of independent, unbiased values.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "core/curve_grid.hpp"
#include "core/progress.hpp"
#include "simulate/batches/executor.hpp"
#include "simulate/steering.hpp"
#include "sojourn/simulate/estimator.hpp"

namespace sojourn::simulate {

struct WeightedEstimator {
  /// Draws `values` values from one stream. It is called from many threads, and counts its progress
  /// in values.
  std::function<Sample(Xoshiro random, std::uint64_t values, Progress& progress)> draw;
  const model::Model* model = nullptr;
  Series series{};
  /// The most that a value can cost; 0 if that is not known.
  std::uint64_t steps_per_value = 0;
  /// Whether no value can exceed 1.
  bool bounded = false;
  /// What a thread needs to draw a batch.
  double bytes = 0;
  Exploration exploration{};
};

/// A guess at the time for one weighted step.
inline constexpr double nanoseconds_per_weighted_step = 50;

/// Draws each piece as a batch with a stream of its own.
Sampler batch_sampler(const WeightedEstimator& estimator, std::uint64_t seed);

/// With Series::Kind::importance a value is one particle's weight. With splitting it is the mean
/// weight of a population that is resampled as it goes.
WeightedEstimator particle_estimator(const Steering& steering, Series::Kind kind, CurveDetail curve,
                                     std::uint64_t population = 1,
                                     std::optional<std::uint64_t> max_steps = {});

/// A value is one replicate of a user's estimator. It gives no curve.
WeightedEstimator custom_estimator(const model::Model& model,
                                   const std::shared_ptr<const Estimator>& custom,
                                   const Execution& execution);

}  // namespace sojourn::simulate
