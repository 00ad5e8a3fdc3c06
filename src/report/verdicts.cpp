#include "report/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace sojourn::report {

namespace {

/// To two digits.
std::string round_up(std::uint64_t count) {
  std::uint64_t unit = 1;
  while (count / unit >= 100) unit *= 10;
  return with_commas((count + unit - 1) / unit * unit);
}

std::string one_in(double chance) {
  return with_commas(static_cast<std::uint64_t>(std::llround(std::min(1e18, 1 / chance))));
}

}  // namespace

Conclusion conclude(const study::Judgement& judgement, std::string_view subject,
                    std::string_view units) {
  using study::Verdict;
  const std::size_t passed = judgement.count(Verdict::passed);
  const std::size_t open = judgement.count(Verdict::inconclusive);
  Conclusion result{"", "", judgement.verdict == Verdict::rejected};
  if (result.alarm) {
    result.headline =
        fmt::format("Rejected: {} fail {} of {}.", subject, judgement.count(Verdict::rejected),
                    counted(judgement.checks.size(), "check"));
  } else if (!judgement.passed()) {
    result.headline = fmt::format(
        "Inconclusive: nothing is rejected, but there are too few {} to show that {} are right.",
        units, subject);
  } else {
    result.headline = fmt::format("Passed: {} agree with the exact answers.", subject);
  }
  result.detail = fmt::format(
      "{} passed, {} inconclusive, {} rejected. A check is inconclusive if there are too few {} "
      "for it to see a fault. It is rejected if a right simulator would stray so far less than "
      "once in {} times (p < {:.1e}). At that bar, a right simulator has any check rejected in "
      "about 1 of {} such studies, or fewer.",
      passed, open, judgement.count(Verdict::rejected), units, one_in(judgement.threshold()),
      judgement.threshold(), one_in(judgement.false_alarm_rate));
  return result;
}

std::vector<std::string> check_row(const study::Check& check, std::string_view units) {
  std::string verdict(name_of(check.verdict));
  if (check.needed) verdict += fmt::format(" (needs about {} {})", round_up(*check.needed), units);
  const bool chance = check.sensitivity != study::decisive;
  return {check.name, check.finding,
          !chance                 ? "exact"
          : check.p_value < 1e-99 ? "< 1e-99"
                                  : fmt::format("{:.2g}", check.p_value),
          verdict};
}

}  // namespace sojourn::report
