// Checks of a simulator against the truth, with one false-alarm rate for them all.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sojourn/exact/law.hpp"

namespace sojourn::study {

enum class Verdict { passed, inconclusive, rejected };

struct Check {
  std::string name;
  /// What was found, in words.
  std::string finding{};
  /// The measure, and its Monte Carlo standard error.
  std::optional<double> value{};
  double error = 0;
  /// Its chance under a right simulator.
  double p_value = 1;
  /// The fault that it should be able to see moves the mean by this many standard deviations of one
  /// replication, or one row. 0 if no number of them would do.
  double sensitivity = 0;
  std::size_t point = 0;
  /// Whether passing it shows that its point agrees with the truth.
  bool is_sufficient = false;

  Verdict verdict = Verdict::inconclusive;
  /// If inconclusive, how many replications or rows would settle it.
  std::optional<std::uint64_t> needed{};
};

/// The sensitivity of a check that involves no chance.
inline constexpr double decisive = 1e9;

struct Judgement {
  std::vector<Check> checks;
  double false_alarm_rate = 0.001;
  /// Rejected if any check is. Otherwise passed, if a sufficient check has passed at every point.
  Verdict verdict = Verdict::inconclusive;

  /// Bonferroni's: a check is rejected below this p-value.
  [[nodiscard]] double threshold() const;
  /// Sets the verdicts. A check that is not rejected passes only if it had 80% power.
  /// There is a sample size for each point.
  void judge(std::span<const std::uint64_t> sample_sizes);
  [[nodiscard]] std::size_t count(Verdict kind) const;
  [[nodiscard]] bool passed() const { return verdict == Verdict::passed; }
};

/// The replications or rows that give a check 80% power at this p-value.
double sample_size_for(double sensitivity, double threshold);

std::string_view name_of(Verdict verdict);

/// A law as stats::test_fit() takes it: the deaths at each point, then the survivors.
std::vector<double> chances_of(const LifetimeLaw& law);

/// The test of counts against those chances. `walkers_each` is how many one replication or row
/// holds.
Check check_law(std::span<const double> counts, std::span<const double> chances,
                double walkers_each);

}  // namespace sojourn::study
