// What pieces add up to.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "simulate/batches/request.hpp"
#include "sojourn/simulate/survival.hpp"
#include "stats/moments.hpp"

namespace sojourn::simulate {

/// Adds to an entry of a list of counts whose trailing zeros are left out.
inline void add_at(std::vector<std::uint64_t>& counts, std::size_t index, std::uint64_t count) {
  if (index >= counts.size()) counts.resize(index + 1);
  counts[index] += count;
}

/// What became of some plain walkers. Counts add up to the same in any order.
struct Counts {
  std::uint64_t walkers = 0;
  std::uint64_t walker_steps = 0;
  /// In each of the `segments`.
  std::vector<std::uint64_t> survivors;
  /// For each point of the curve, since the point before.
  std::vector<std::uint64_t> deaths;
  std::vector<std::uint64_t> exit_counts;
  /// Those without a horizon that were still alive at their limit of steps.
  std::uint64_t unfinished = 0;

  Counts& operator+=(const Counts& other);
};

/// Weighted values. Their rounding depends on the order of addition, so the sum of a span is
/// always that of its lower half plus that of its upper half.
struct Sample {
  stats::Moments survival;
  std::uint64_t walker_steps = 0;
  /// For each point of the curve.
  std::vector<stats::Moments> curve;

  Sample& operator+=(const Sample& other);
};

/// What a validation keeps of whole runs, in the order of their seeds.
struct Runs {
  struct CompactCheckpoint {
    std::uint64_t walkers = 0;
    Probability survival{};
    Probability lower{};
    Probability upper{};
  };
  struct Run {
    std::uint64_t walkers = 0;
    std::uint64_t walker_steps = 0;
    std::uint64_t survivors = 0;
    Probability survival{};
    Interval interval{};
    bool reliable = true;
    double relative_error = 0;
    std::vector<CompactCheckpoint> stages{};
    std::string method{};
    std::optional<GuideKind> guide{};
    /// This alone depends on the machine.
    std::optional<double> seconds{};
  };

  std::vector<Run> runs;
  /// Over all runs, the deaths after each point of the curve; the last are the survivors.
  std::vector<std::uint64_t> lifetimes;

  Runs& operator+=(const Runs& other);
};

using Sum = std::variant<Counts, Sample, Runs>;

/// `later` must be of the same kind.
void add(Sum& sum, const Sum& later);

struct SpanSum {
  Span span;
  Sum sum;
};

}  // namespace sojourn::simulate
