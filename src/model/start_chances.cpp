#include "model/start_chances.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "core/gmp.hpp"
#include "core/rational_math.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::model {
namespace {

template <typename Number>
bool all_equal(const std::vector<Number>& values) {
  return std::ranges::count(values, values.front()) == std::ssize(values);
}

/// Nothing if its denominator grows past so many bits, as that of 1 + 1/2 + 1/3 + ... does. Every
/// chance would be as long.
std::optional<Rational> sum_within(const std::vector<Rational>& weights, double most_bits) {
  Rational sum;
  for (const Rational& weight : weights) {
    sum = sum + weight;
    if (bit_length(RationalAccess::get(sum).get_den()) > most_bits) return std::nullopt;
  }
  return sum;
}

}  // namespace

template <typename Weights, typename Round>
void StartChances::round_total(const Weights& weights, Round round) {
  // In fixed point, 96 bits below the largest, so that only the terms and the total are rounded.
  __extension__ using Sum = unsigned __int128;
  const std::int64_t shift = 96 - round(std::ranges::max(weights)).exponent();
  Sum sum = 0;
  for (const auto& weight : weights)
    sum += static_cast<Sum>((round(weight) * ExtFloat(1, shift)).to_double());
  rounded_total_ = ExtFloat(static_cast<double>(sum), -shift);
}

void StartChances::set(std::vector<Rational> weights) {
  if (all_equal(weights)) return;
  fractions_ = std::move(weights);
  const auto sum = sum_within(fractions_, 1e8 / static_cast<double>(size()));
  if (!sum) return round_total(fractions_, to_ext_float);
  for (Rational& weight : fractions_) weight = weight / *sum;
}

void StartChances::set(std::vector<double> weights) {
  if (all_equal(weights)) return;
  decimals_ = std::move(weights);
  round_total(decimals_, [](double weight) { return ExtFloat(weight); });
}

Rational StartChances::exact(std::size_t index) const {
  if (rounded_total_.is_zero()) return fractions_[index];
  std::call_once(summed_, [&] {
    total_ = sum_within(fractions_, 1e9 / static_cast<double>(size()));
    for (const double weight : decimals_) *total_ = *total_ + Rational(weight);
  });
  if (!total_)
    throw LimitError(
        "as fractions, the chances of the start are past the limit of 1e9 bits in all; write its "
        "weights as decimals");
  return (decimals_.empty() ? fractions_[index] : Rational(decimals_[index])) / *total_;
}

ExtFloat StartChances::rounded(std::size_t index) const {
  const ExtFloat weight =
      decimals_.empty() ? to_ext_float(fractions_[index]) : ExtFloat(decimals_[index]);
  return rounded_total_.is_zero() ? weight : weight / rounded_total_;
}

void StartChances::add_to(Digest& digest) const {
  for (const Rational& chance : fractions_) digest.add(chance.to_string());
  for (const double weight : decimals_) digest.add_any(weight);
}

}  // namespace sojourn::model
