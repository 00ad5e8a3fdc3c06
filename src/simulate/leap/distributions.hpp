// Random choices whose laws are within 2^-100 of the true ones, in total variation, so that a
// billion steps still add up to far less than 2^-50. They are built in integers, and so are the
// same on every machine.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "simulate/random.hpp"
#include "sojourn/core/rational.hpp"

namespace sojourn::simulate {

/// Inversion of a distribution function of 128 bits, with a guide table (Chen and Asau).
class Discrete {
 public:
  /// Values from 0, with these chances. They must sum to 1.
  static Discrete of(std::span<const Rational> chances);
  /// The mean is `length` times `chance`, and at most 2^24.
  static Discrete poisson(std::uint64_t length, const Rational& chance);

  std::uint64_t operator()(Random& random) const {
    const std::uint64_t word = random();
    std::size_t index = guide_[word >> shift_];
    while (high_[index] < word) ++index;
    if (high_[index] == word) [[unlikely]]
      index = settle_tie(index, random());
    return first_ + index;
  }

 private:
  friend class Geometric;
  struct Weights;
  explicit Discrete(const Weights& weights);
  [[nodiscard]] std::size_t settle_tie(std::size_t index, std::uint64_t low_word) const;

  std::uint64_t first_ = 0;
  /// The two words of the distribution function at each value.
  std::vector<std::uint64_t> high_;
  std::vector<std::uint64_t> low_;
  /// By a word's leading bits, the first value that it can stand for.
  std::vector<std::uint32_t> guide_;
  unsigned shift_ = 0;
};

/// How many trials pass before the first that fails. Its binary digits are independent.
class Geometric {
 public:
  /// Any number from `enough` on stands for all of those.
  Geometric(const Rational& failure, std::uint64_t enough);

  std::uint64_t operator()(Random& random) const;

 private:
  /// From the lowest. The last says whether the number is past them all.
  std::vector<Discrete> digits_;
};

/// Whether 128 random bits, of which `word` is the first half, fall below the chance.
bool is_below(std::uint64_t word, const Rational& chance, Random& random);

}  // namespace sojourn::simulate
