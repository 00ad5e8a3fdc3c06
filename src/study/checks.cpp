#include "study/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "stats/distributions.hpp"
#include "stats/tests.hpp"

namespace sojourn::study {

double Judgement::threshold() const {
  return false_alarm_rate / static_cast<double>(std::max<std::size_t>(1, checks.size()));
}

double sample_size_for(double sensitivity, double threshold) {
  const double reach =
      stats::normal_upper_quantile(threshold / 2) + stats::normal_upper_quantile(0.2);
  return std::ceil(std::pow(reach / sensitivity, 2));
}

void Judgement::judge(std::span<const std::uint64_t> sample_sizes) {
  std::vector<bool> agrees(sample_sizes.size());
  for (Check& check : checks) {
    const double needed = sample_size_for(check.sensitivity, threshold());
    if (check.p_value < threshold()) {
      check.verdict = Verdict::rejected;
    } else if (needed <= static_cast<double>(sample_sizes[check.point])) {
      check.verdict = Verdict::passed;
      if (check.is_sufficient) agrees[check.point] = true;
    } else if (needed < 1e18) {
      check.needed = static_cast<std::uint64_t>(needed);
    }
  }
  verdict = count(Verdict::rejected) > 0                           ? Verdict::rejected
            : std::count(agrees.begin(), agrees.end(), false) == 0 ? Verdict::passed
                                                                   : Verdict::inconclusive;
}

std::size_t Judgement::count(Verdict kind) const {
  return static_cast<std::size_t>(std::ranges::count(checks, kind, &Check::verdict));
}

std::string_view name_of(Verdict verdict) {
  return std::array{"passed", "inconclusive", "rejected"}.at(static_cast<std::size_t>(verdict));
}

std::vector<double> chances_of(const LifetimeLaw& law) {
  const auto chance = [](Probability value) { return value.is_zero() ? -1 : value.to_double(); };
  std::vector<double> chances;
  chances.reserve(law.points.size() + 1);
  for (const LawPoint& point : law.points) chances.push_back(chance(point.death));
  chances.push_back(law.points.empty() ? 1 : chance(law.points.back().survival));
  return chances;
}

Check check_law(std::span<const double> counts, std::span<const double> chances,
                double walkers_each) {
  const stats::Fit fit = stats::test_fit(counts, chances);
  const auto degrees = static_cast<double>(fit.pools.size() - 1);
  Check check{.name = "lifetime law", .p_value = fit.p_value};
  check.finding =
      fmt::format("chi-square {:.1f} on {} degrees of freedom", fit.chi_square, degrees);
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    if (chances[cell] < 0 && counts[cell] > 0)
      check.finding = "some lifetimes are impossible under the model";
  }
  if (degrees > 0) {
    check.value = fit.chi_square / degrees;
    check.error = std::sqrt(2 / degrees);
  }
  // The fault is a change of 10% in each chance, or in the chance of the rarer fates if one is
  // usual.
  const double unusual = 1 - *std::max_element(chances.begin(), chances.end());
  const bool certain =
      std::ranges::count_if(chances, [](double chance) { return chance >= 0; }) == 1;
  check.sensitivity =
      certain ? decisive : 0.1 * std::sqrt(walkers_each * unusual / (1 + std::sqrt(degrees) / 4));
  return check;
}

}  // namespace sojourn::study
