#include "simulate/leap/distributions.hpp"

#include <algorithm>
#include <bit>

#include "core/gmp.hpp"

namespace sojourn::simulate {
namespace {

/// The binary places of the fixed-point numbers here.
constexpr unsigned places = 192;

mpz_class fixed(const Rational& value, unsigned bits = places) {
  const mpq_class& exact = RationalAccess::get(value);
  return (exact.get_num() << bits) / exact.get_den();
}

}  // namespace

struct Discrete::Weights {
  std::uint64_t first = 0;
  std::vector<mpz_class> values{};
};

Discrete::Discrete(const Weights& weights) : first_(weights.first) {
  mpz_class total;
  for (const mpz_class& weight : weights.values) total += weight;
  const mpz_class greatest = (mpz_class(1) << 128U) - 1;
  mpz_class sum;
  mpz_class bound;
  for (const mpz_class& weight : weights.values) {
    sum += weight;
    bound = sum * greatest / total;
    high_.push_back(mpz_getlimbn(bound.get_mpz_t(), 1));
    low_.push_back(mpz_getlimbn(bound.get_mpz_t(), 0));
  }
  guide_.resize(std::max<std::size_t>(256, std::bit_ceil(high_.size())));
  shift_ = 64 - static_cast<unsigned>(std::countr_zero(guide_.size()));
  std::uint32_t index = 0;
  for (std::size_t bucket = 0; bucket < guide_.size(); ++bucket) {
    while (high_[index] < bucket << shift_) ++index;
    guide_[bucket] = index;
  }
}

std::size_t Discrete::settle_tie(std::size_t index, std::uint64_t low_word) const {
  const std::uint64_t word = high_[index];
  while (index + 1 < high_.size() && high_[index] == word && low_[index] <= low_word) ++index;
  return index;
}

Discrete Discrete::of(std::span<const Rational> chances) {
  Weights weights;
  weights.values.reserve(chances.size());
  for (const Rational& chance : chances) weights.values.push_back(fixed(chance));
  return Discrete(weights);
}

Discrete Discrete::poisson(std::uint64_t length, const Rational& chance) {
  const mpz_class mean = fixed(chance) * length;
  const mpz_class peak = mpz_class(1) << places;
  // What lies beyond a value with this weight has a smaller share of the whole than 2^-110.
  const mpz_class least = peak >> 112U;
  const std::uint64_t mode = mpz_class(mean >> places).get_ui();
  Weights weights{mode, {peak}};
  for (; weights.first > 0 && weights.values.back() > least; --weights.first) {
    mpz_class next = (weights.values.back() * weights.first << places) / mean;
    weights.values.push_back(std::move(next));
  }
  std::ranges::reverse(weights.values);
  for (std::uint64_t value = mode + 1; weights.values.back() > least; ++value) {
    mpz_class next = (weights.values.back() * mean >> places) / value;
    weights.values.push_back(std::move(next));
  }
  return Discrete(weights);
}

Geometric::Geometric(const Rational& failure, std::uint64_t enough) {
  const mpz_class one = mpz_class(1) << places;
  // The chance that 1, 2, 4, ... trials all pass.
  mpz_class pass = one - fixed(failure);
  for (; enough > 0; enough /= 2) {
    digits_.push_back(Discrete({0, {one, pass}}));
    pass = pass * pass >> places;
  }
  digits_.push_back(Discrete({0, {one - pass, pass}}));
}

std::uint64_t Geometric::operator()(Random& random) const {
  const std::size_t last = digits_.size() - 1;
  if (digits_[last](random) == 1) return std::uint64_t{1} << last;
  std::uint64_t number = 0;
  for (std::size_t digit = 0; digit < last; ++digit) number |= digits_[digit](random) << digit;
  return number;
}

bool is_below(std::uint64_t word, const Rational& chance, Random& random) {
  return (mpz_class(word) << 64U) + random() < fixed(chance, 128);
}

}  // namespace sojourn::simulate
