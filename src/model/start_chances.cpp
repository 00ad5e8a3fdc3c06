#include "model/start_chances.hpp"

#include <algorithm>
#include <numeric>

#include "core/rational_math.hpp"

namespace sojourn::model {
namespace {

template <typename Number>
bool all_equal(const std::vector<Number>& values) {
  return std::ranges::count(values, values.front()) == std::ssize(values);
}

}  // namespace

void StartChances::set(std::vector<Rational> weights) {
  if (all_equal(weights)) return;
  Rational sum;
  for (const Rational& weight : weights) sum = sum + weight;
  for (Rational& weight : weights) weight = weight / sum;
  fractions_ = std::move(weights);
}

void StartChances::set(std::vector<double> weights) {
  if (all_equal(weights)) return;
  decimals_ = std::move(weights);
  // In fixed point, 96 bits below the largest, so that only the total is rounded.
  __extension__ using Sum = unsigned __int128;
  const int shift = 96 - std::ilogb(std::ranges::max(decimals_));
  Sum sum = 0;
  for (const double weight : decimals_) sum += static_cast<Sum>(std::ldexp(weight, shift));
  rounded_total_ = ExtFloat(static_cast<double>(sum), -shift);
}

Rational StartChances::exact(std::size_t index) const {
  if (decimals_.empty()) return fractions_[index];
  std::call_once(summed_, [&] {
    for (const double weight : decimals_) total_ = total_ + Rational(weight);
  });
  return Rational(decimals_[index]) / total_;
}

ExtFloat StartChances::rounded(std::size_t index) const {
  return decimals_.empty() ? to_ext_float(fractions_[index])
                           : ExtFloat(decimals_[index]) / rounded_total_;
}

void StartChances::add_to(Digest& digest) const {
  for (const Rational& chance : fractions_) digest.add(chance.to_string());
  for (const double weight : decimals_) digest.add_any(weight);
}

}  // namespace sojourn::model
