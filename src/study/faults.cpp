#include "study/faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/distributions.hpp"
#include "stats/tests.hpp"
#include "study/altered_walks.hpp"

namespace sojourn::study {
namespace {

/// Data fit a law unless their p-value is below this.
constexpr double least_p_value = 0.002;
/// A chi-square that is lower by this tells the better of two laws.
constexpr double clearly_better = 6;

/// Its p-value allows for parameters that were fitted to the data.
Fault fit(const Histogram& seen, Law chances, double copies = 1, std::size_t parameters = 0) {
  std::vector<double> counts = seen.counts;
  for (double& count : counts) count /= copies;
  const stats::Fit found = stats::test_fit(counts, chances);
  const double degrees =
      static_cast<double>(found.pools.size()) - 1 - static_cast<double>(parameters);
  bool is_testable = found.p_value > 0 && degrees >= 1;
  // Pooling would hide a step at which nobody died, though many should have.
  const double walkers = seen.walkers() / copies;
  for (std::size_t cell = 0; cell < counts.size(); ++cell)
    is_testable = is_testable && (counts[cell] > 0 || chances[cell] * walkers < 15);
  return {.chances = std::move(chances),
          .p_value = is_testable ? stats::chi_square_tail(degrees, found.chi_square) : 0,
          .chi_square = found.chi_square};
}

Law with_last_two_joined(Law law) {
  law[law.size() - 2] += law.back();
  law.pop_back();
  return law;
}

/// The best fit of each fault, from the simplest on.
class Candidates {
 public:
  explicit Candidates(const Histogram& seen) : seen_(seen) {}

  [[nodiscard]] LawSink named(std::string_view name) {
    return [this, name](std::span<const double> law, const std::function<std::string()>& account) {
      Fault found = fit(seen_, seen_.gather(law));
      const bool is_known = !faults.empty() && faults.back().name == name;
      if (found.p_value < least_p_value ||
          (is_known && found.chi_square > faults.back().chi_square - 1e-6))
        return;
      found.name = name;
      found.account = account();
      (is_known ? faults.back() : faults.emplace_back()) = std::move(found);
    };
  }
  void add(std::string_view name, const Law& law, std::string_view account) {
    named(name)(law, [&] { return std::string(account); });
  }

  /// `longer` is the right law with one step more.
  void add_slips_in_counting(const Law& longer) {
    const Law right = with_last_two_joined(longer);
    const std::size_t last = right.size() - 2;
    const auto with = [&](Law law, double at_last, double alive) {
      law[last] = at_last;
      law[last + 1] = alive;
      return law;
    };
    const Law earlier(longer.begin() + 1, longer.end());
    for (const Law& law : {earlier, with(earlier, 0, right.back()), with(earlier, right.back(), 0)})
      add("counts-from-zero", law,
          "Counting from 0: T is the number of the fatal step, from 1, not the steps survived.");
    add("one-step-short", with(right, 0, right[last] + right.back()),
        "One step too few: walkers stop before the last step.");
    add("one-step-long", with(right, longer[last] + longer[last + 1], longer.back()),
        "One step too many: walkers take a step past the horizon.");
    Law later = with_last_two_joined(right);
    later.insert(later.begin(), 0);
    add("one-step-long", later, "One step too many: every lifetime is 1 too high.");
    add("survivors-as-horizon", with(right, right[last] + right.back(), 0),
        "Survivors are written as the horizon itself; write a greater number, inf or alive, or add "
        "a status column.");
    Law of_the_dead = with(right, right[last], 0);
    for (double& chance : of_the_dead) chance /= std::max(1e-300, 1 - right.back());
    add("survivors-left-out", of_the_dead, "The survivors are left out; each needs a row too.");
  }

  std::vector<Fault> faults;

 private:
  const Histogram& seen_;
};

/// The least chi-square under a stray chance of dying in each step, which has no name among the
/// faults.
double misfit_with_kill(const Histogram& seen, const Law& right) {
  const auto misfit = [&](double log_kill) {
    const double kill = std::exp(log_kill);
    Law law{0};
    double alive = 1;
    double spared = 1;
    for (std::size_t step = 1; step + 1 < right.size(); ++step, spared *= 1 - kill) {
      alive = std::max(0.0, alive - right[step]);
      law.push_back(spared * (right[step] + alive * kill));
    }
    law.push_back(spared * right.back());
    const Fault found = fit(seen, seen.gather(law));
    return found.p_value < least_p_value ? 1e9 + found.chi_square : found.chi_square;
  };
  double best = -20;
  for (double reach = 20; reach > 1e-4; reach /= 4) {
    const double middle = best;
    for (int i = -8; i <= 8; ++i) {
      const double next = std::min(-1e-3, middle + reach * i / 8);
      if (misfit(next) < misfit(best)) best = next;
    }
  }
  return misfit(best);
}

}  // namespace

double Histogram::walkers() const { return std::accumulate(counts.begin(), counts.end(), 0.0); }

Law Histogram::gather(const LifetimeLaw& law) const {
  Law chances(counts.size(), -1);
  const auto add = [&](std::size_t cell, Probability chance) {
    if (!chance.is_zero()) chances[cell] = std::max(0.0, chances[cell]) + chance.to_double();
  };
  for (const LawPoint& point : law.points)
    add(static_cast<std::size_t>(std::ranges::lower_bound(ends, point.step) - ends.begin()),
        point.death);
  add(ends.size(), law.points.empty() ? Probability(1) : law.points.back().survival);
  return chances;
}

Law Histogram::gather(std::span<const double> law) const {
  Law chances(counts.size());
  for (std::size_t step = 0, cell = 0; step < law.size(); ++step) {
    if (cell < ends.size() && step > ends[cell]) ++cell;
    chances[cell] += law[step];
  }
  for (double& chance : chances) chance = chance > 0 ? chance : -1;
  return chances;
}

std::optional<Fault> find_shared_seed(const Histogram& seen, const Law& chances,
                                      const std::vector<double>& copies) {
  for (const double count : copies) {
    Fault found = fit(seen, chances, count);
    if (found.p_value < least_p_value || count < 1.01) continue;
    found.name = "shared-seed";
    found.account =
        fmt::format("Each walker occurs about {:.2g} times, as when workers share a seed.", count);
    return found;
  }
  return std::nullopt;
}

std::optional<Fault> find_fault(const WalkTo& walk_to, const Histogram& seen,
                                const Execution& execution) {
  const Walk walk = walk_to(seen.ends.back());
  const Law longer = law_of(walk_to(walk.steps() + 1), execution);
  const Law right = with_last_two_joined(longer);
  std::uint64_t divisor = 0;
  for (const double count : seen.counts)
    divisor = std::gcd(divisor, static_cast<std::uint64_t>(count));
  // A few counts have a common divisor by chance.
  const auto filled = static_cast<double>(
      std::ranges::count_if(seen.counts, [](double count) { return count > 0; }));
  if (std::pow(static_cast<double>(divisor), filled - 1) > 1000) {
    if (auto shared = find_shared_seed(seen, seen.gather(right), {static_cast<double>(divisor)}))
      return shared;
  }

  Candidates candidates(seen);
  candidates.add_slips_in_counting(longer);
  const std::size_t slips = candidates.faults.size();
  try_coming_back(walk, candidates.named("comes-back"), execution);
  try_other_starts(walk, candidates.named("other-start"), execution);
  try_other_sizes(walk, candidates.named("other-size"), execution);
  const std::vector<Fault>& faults = candidates.faults;
  const auto best = std::ranges::min_element(faults, [](const Fault& one, const Fault& other) {
    return one.chi_square < other.chi_square - 1e-6;
  });
  for (const Fault& rival : faults) {
    const double excess = rival.chi_square - best->chi_square;
    if (excess > 1e-6 && excess < clearly_better) return std::nullopt;
  }
  if (best - faults.begin() < static_cast<std::ptrdiff_t>(slips)) return *best;

  std::optional<Fault> found = faults.empty() ? std::nullopt : std::optional(*best);
  if (const std::optional<WeightFit> weights = fit_moves(walk, seen, execution)) {
    Fault uneven = fit(seen, seen.gather(weights->law), 1, weights->parameters);
    const double gain = found ? std::max(0.0, found->chi_square - uneven.chi_square) : HUGE_VAL;
    const bool is_needed =
        !found || stats::chi_square_tail(static_cast<double>(weights->parameters), gain) < 0.01;
    uneven.name = "uneven-moves";
    uneven.account =
        "The moves have other chances than they should, as when a random number is taken modulo "
        "their number.";
    if (is_needed) found = uneven.p_value < least_p_value ? std::nullopt : std::optional(uneven);
  }
  return found && found->chi_square < misfit_with_kill(seen, right) - clearly_better ? found
                                                                                     : std::nullopt;
}

}  // namespace sojourn::study
