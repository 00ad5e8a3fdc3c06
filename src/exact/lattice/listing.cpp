#include "exact/lattice/listing.hpp"

#include <fmt/format.h>

#include <limits>
#include <utility>

#include "core/gmp.hpp"
#include "core/progress.hpp"
#include "core/rational_math.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "exact/fractions.hpp"
#include "exact/rounding.hpp"
#include "model/lattice/visited_set.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::exact {
namespace {

using model::Point;

constexpr double most_paths = 2e8;
constexpr double most_rational_paths = 1e7;
constexpr std::uint64_t longest_path = 100'000;

/// What paths_to_list() gives for paths that are too long.
constexpr double too_long = std::numeric_limits<double>::max();

[[noreturn]] void refuse_long_paths() {
  throw LimitError(
      fmt::format("this walk has memory, so its exact answer takes listing its paths, and they are "
                  "longer than the limit of {} steps; use simulate",
                  with_commas(longest_path)));
}

double bytes_of(const ExtFloat& /*number*/) { return 0; }
double bytes_of(const Rational& number) {
  return 64 + bit_length(RationalAccess::get(number).get_den()) / 4;
}

template <typename Number>
struct Branch {
  Point cell;
  Number chance;
  std::size_t step;
};

/// The ways in which a path can go on.
template <typename Number>
class Brancher {
 public:
  Brancher(const model::Lattice& rules, Number spare)
      : rules_(rules),

        packing_(rules),
        spare_(std::move(spare)) {
    clear();
  }

  void clear() { visited.reset(packing_, std::min(rules_.steps(), longest_path) + 2); }

  /// Adds the branches that one more step leads to. The cell of `from` must already be in
  /// `visited`.
  void extend(const Branch<Number>& from, std::vector<Branch<Number>>& branches) {
    rules_.transitions(from.cell, transitions_);
    for (const model::Transition<Number>& one : transitions_) {
      if (!one.survives()) continue;
      const bool known = visited.contains(one.target);
      if (known ? rules_.self_avoiding() : spare_ == Number{}) continue;
      branches.push_back({one.target,
                          known ? from.chance * one.chance : from.chance * one.chance * spare_,
                          from.step + 1});
    }
  }

  model::VisitedSet visited;

 private:
  const model::Lattice& rules_;
  model::Transitions<Number> transitions_;
  model::VisitedSet::Packing packing_;
  Number spare_;
};

/// A sum in two stages, so that its rounding grows only as the root of the number of terms.
template <typename Number>
struct Total {
  static constexpr unsigned stage = 16'384;

  void add(const Number& value) {
    recent = recent + value;
    if (++count % stage == 0) earlier = earlier + std::exchange(recent, Number{});
  }

  Number recent{};
  Number earlier{};
  unsigned count = 0;
};

template <typename Number>
struct Listed {
  /// By step, up to the last that any path reaches.
  std::vector<Number> survival;
  std::uint64_t start_cells = 0;
};

template <typename Number>
Listed<Number> list_paths(const model::Lattice& rules, const Number& one, const Number& spare,
                          double expected, bool with_curve, const Execution& execution) {
  Brancher<Number> brancher(rules, spare);
  Listed<Number> listed;
  std::vector<Total<Number>> totals;
  std::vector<Branch<Number>> waiting;
  std::vector<std::pair<Point, bool>> path;  // and whether each cell was new
  Progress progress(execution, expected);
  std::uint64_t seen = 0;
  const model::StartChances& chances = rules.start_chances();
  rules.start().for_each(rules.board(), [&](const Point& start) {
    Number weight = one;
    if constexpr (std::is_same_v<Number, Rational>) {
      if (!chances.empty()) weight = chances.exact(listed.start_cells) * Rational(chances.size());
    } else {
      if (!chances.empty())
        weight =
            chances.rounded(listed.start_cells) * ExtFloat(static_cast<double>(chances.size()));
    }
    ++listed.start_cells;
    for (waiting.push_back({start, weight, 0}); !waiting.empty();) {
      const Branch<Number> branch = std::move(waiting.back());
      waiting.pop_back();
      if (branch.step == totals.size()) {
        totals.emplace_back();
        // Sums and branches that wait have numbers up to this size, and half of it on average.
        const std::size_t numbers = (with_curve ? 3 * totals.size() : 8) + waiting.size();
        require_memory(bytes_of(branch.chance) * static_cast<double>(numbers), execution,
                       "listing the paths", "leave out --rational, or use fewer steps");
      }
      if (with_curve || branch.step == rules.steps()) totals[branch.step].add(branch.chance);
      if (++seen % 65'536 == 0) progress.advance(65'536);
      if (branch.step > longest_path) refuse_long_paths();
      if (static_cast<double>(seen) > 4 * most_paths)
        throw LimitError("this walk has memory, and too many paths to list; use simulate");
      if (branch.step == rules.steps()) continue;
      for (; path.size() > branch.step; path.pop_back()) {
        if (path.back().second) brancher.visited.undo(path.back().first);
      }
      path.emplace_back(branch.cell, brancher.visited.insert(branch.cell));
      brancher.extend(branch, waiting);
    }
  });
  for (const Total<Number>& total : totals) listed.survival.push_back(total.earlier + total.recent);
  return listed;
}

}  // namespace

double paths_to_list(const model::Lattice& rules) {
  // Knuth's estimate: down one random path, the product of the numbers of branches.
  constexpr double probes = 400;
  Brancher<ExtFloat> brancher(rules, to_ext_float(Rational(1) - rules.trap_density()));
  Digest random;
  const auto next_word = [&] {
    random.add(std::uint64_t{1});
    return random.value();
  };
  double sum = 0;
  double done = 0;
  std::vector<Branch<ExtFloat>> branches;
  for (double effort = 0; done < probes && effort < 1e6; ++done) {
    brancher.clear();
    Branch<ExtFloat> at{rules.start().draw(rules.board(), next_word), ExtFloat(1), 0};
    for (double width = rules.start().most_cells(); width > 0; ++effort) {
      sum += width;
      if (sum > 100 * probes * most_paths) return std::numeric_limits<double>::infinity();
      if (at.step > longest_path) return too_long;
      if (at.step == rules.steps()) break;
      brancher.visited.insert(at.cell);
      branches.clear();
      brancher.extend(at, branches);
      width *= static_cast<double>(branches.size());
      if (!branches.empty()) at = branches[next_word() % branches.size()];
    }
  }
  return sum / done;
}

void solve_by_listing(const model::Lattice& rules, const ExactOptions& options,
                      const Execution& execution, ExactResult& result) {
  const double expected = paths_to_list(rules);
  const double most = options.rational ? most_rational_paths : most_paths;
  if (expected == too_long) refuse_long_paths();
  if (expected > most) {
    throw LimitError(fmt::format(
        "this walk has memory, so its exact answer takes listing its paths, and they are "
        "past the limit of {:.0e}{}; use simulate",
        most, options.rational ? " for fractions" : ""));
  }
  result.method = ExactMethod::listing;
  const Rational spare = Rational(1) - rules.trap_density();
  const auto fill = [&](auto set) {
    for (ExactPoint& point : result.curve) set(point, point.step);
    set(result, result.steps);
  };
  if (!options.rational) {
    const Listed<ExtFloat> listed = list_paths(rules, ExtFloat(1), to_ext_float(spare), expected,
                                               !result.curve.empty(), execution);
    const ExtFloat start_cells(static_cast<double>(listed.start_cells));
    fill([&](auto& into, std::uint64_t step) {
      const ExtFloat sum = step < listed.survival.size() ? listed.survival[step] : ExtFloat();
      into.survival = std::min(sum / start_cells, ExtFloat(1)).probability();
    });
    result.relative_error_bound =
        rounding_bound(static_cast<double>(listed.survival.size()) * (rules.roundings() + 3) +
                       rules.start_chances().roundings() + Total<ExtFloat>::stage +
                       4 * most_paths / Total<ExtFloat>::stage + 2);
    return;
  }
  const Listed<Rational> listed =
      list_paths(rules, Rational(1), spare, expected, !result.curve.empty(), execution);
  fill([&](auto& into, std::uint64_t step) {
    into.fraction = step < listed.survival.size()
                        ? listed.survival[step] / Rational(listed.start_cells)
                        : Rational();
    into.survival = to_ext_float(*into.fraction).probability();
  });
  result.relative_error_bound = rounding_bound(1);
  count_paths(rules, listed.start_cells, result);
}

}  // namespace sojourn::exact
