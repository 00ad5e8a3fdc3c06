// The performance measures of a simulation study (Morris, White and Crowther 2019).
#pragma once

#include "study/validation.hpp"

namespace sojourn::study {

struct Measure {
  double value = 0;
  /// Its Monte Carlo standard error.
  double error = 0;
};

struct Performance {
  /// As shares of the truth, and missing if that is 0. The first four are from the replications
  /// that have an estimate, and are missing unless two do.
  std::optional<Measure> bias{};
  std::optional<Measure> empirical_se{};
  std::optional<Measure> reported_se{};
  std::optional<Measure> rmse{};
  std::optional<Measure> width{};
  Measure coverage{};
  std::uint64_t estimates = 0;
  /// Means for one replication, where they are known.
  std::optional<double> walker_steps{};
  std::optional<double> seconds{};
  /// Where the replications differ, all that occur, with a + between them.
  std::string method_used{};
  std::string guide{};
};

Performance performance_of(const ValidatedPoint& point);

/// Under their names in tables.
inline std::array<std::pair<std::string, std::optional<Measure>>, 6> measures_of(
    const Performance& of) {
  return {{{"bias", of.bias},
           {"empirical_se", of.empirical_se},
           {"reported_se", of.reported_se},
           {"rmse", of.rmse},
           {"width", of.width},
           {"coverage", of.coverage}}};
}

/// Empty if `auto` chose it, and that was not stored.
std::string method_used(const ValidatedPoint& point, const Replication& run);

}  // namespace sojourn::study
