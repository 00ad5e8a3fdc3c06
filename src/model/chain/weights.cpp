#include "model/chain/weights.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>

#include "core/gmp.hpp"
#include "core/text.hpp"

namespace sojourn::model {
namespace {

__extension__ using Double = unsigned __int128;

constexpr std::uint64_t most_digits = ~std::uint64_t{0};

Double power_of_ten(std::int64_t power) {
  static constexpr auto powers = [] {
    std::array<Double, 38> table{1};
    for (std::size_t i = 1; i < table.size(); ++i) table[i] = 10 * table[i - 1];
    return table;
  }();
  return powers.at(static_cast<std::size_t>(power));
}

mpz_class big_power_of_ten(std::int64_t power) {
  mpz_class result;
  mpz_ui_pow_ui(result.get_mpz_t(), 10, static_cast<unsigned long>(power));
  return result;
}

/// Whether the text is a number of this type and nothing else.
template <typename Integer>
bool read_all(std::string_view text, Integer& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

}  // namespace

inline std::optional<Weight> Weight::decimal(std::uint64_t digits, std::int64_t power) {
  if (digits == 0) return Weight();
  for (; digits % 10 == 0; digits /= 10) ++power;
  if (std::abs(power) > widest_power) return std::nullopt;
  return Weight(digits, static_cast<std::int32_t>(power));
}

std::optional<Weight> Weight::fraction(std::uint64_t numerator, std::uint64_t denominator) {
  const std::uint64_t common = std::gcd(numerator, denominator);
  numerator /= common;
  denominator /= common;
  if (denominator > 1U << 30U) return std::nullopt;
  constexpr int places = 30;
  if (power_of_ten(places) % denominator != 0)
    return Weight(numerator, widest_power + static_cast<std::int32_t>(denominator));
  for (int power = 0; power < 19; ++power) {
    const Double digits = numerator * power_of_ten(power);
    if (digits % denominator == 0 && digits / denominator <= most_digits)
      return decimal(static_cast<std::uint64_t>(digits / denominator), -power);
  }
  return std::nullopt;
}

std::optional<Weight> Weight::parse(std::string_view text) {
  std::uint64_t digits = 0;
  const char* at = text.begin();
  const auto read_digits = [&] {
    const char* const first = at;
    for (; at != text.end() && is_digit(*at) && digits < most_digits / 10; ++at)
      digits = digits * 10 + static_cast<std::uint64_t>(*at - '0');
    return at - first;
  };
  const std::int64_t before = read_digits();
  if (before > 0 && at != text.end() && *at == '/') {
    std::uint64_t denominator = 0;
    if (!read_all({at + 1, text.end()}, denominator) || denominator == 0) return std::nullopt;
    return fraction(digits, denominator);
  }
  const std::int64_t after = at != text.end() && *at == '.' ? (++at, read_digits()) : 0;
  if (before + after == 0) return std::nullopt;
  std::int32_t exponent = 0;
  if (at != text.end()) {
    if (*at != 'e' && *at != 'E') return std::nullopt;
    std::string_view rest(at + 1, text.end());
    if (rest.size() > 1 && rest[0] == '+' && is_digit(rest[1])) rest.remove_prefix(1);
    if (!read_all(rest, exponent)) return std::nullopt;
  }
  return decimal(digits, exponent - after);
}

std::optional<std::uint64_t> Weight::whole() const {
  if (form_ < 0 || form_ > 19 || digits() * power_of_ten(form_) > most_digits) return std::nullopt;
  return static_cast<std::uint64_t>(digits() * power_of_ten(form_));
}

Weight WeightPool::make(const Rational& value) {
  const mpq_class& exact = RationalAccess::get(value);
  if (exact == 0) return {};
  const mpz_class scaled = exact.get_num() * big_power_of_ten(Weight::widest_power);
  if (mpz_divisible_p(scaled.get_mpz_t(), exact.get_den_mpz_t()) != 0) {
    mpz_class digits = scaled / exact.get_den();
    const auto zeros = static_cast<std::int64_t>(
        mpz_remove(digits.get_mpz_t(), digits.get_mpz_t(), mpz_class(10).get_mpz_t()));
    if (const auto weight = digits.fits_ulong_p()
                                ? Weight::decimal(digits.get_ui(), zeros - Weight::widest_power)
                                : std::nullopt)
      return *weight;
  } else if (exact.get_num().fits_ulong_p() && exact.get_den().fits_ulong_p()) {
    if (const auto weight = Weight::fraction(exact.get_num().get_ui(), exact.get_den().get_ui()))
      return *weight;
  }
  pooled_.emplace_back(value, to_ext_float(value));
  bytes_ += 200 + (bit_length(exact.get_num()) + bit_length(exact.get_den())) / 8;
  return {pooled_.size() - 1, Weight::pooled};
}

Weight WeightPool::sum(std::span<const Weight> weights) {
  Weight total = weights.front();
  for (weights = weights.subspan(1); !weights.empty(); weights = weights.subspan(1)) {
    const auto [left, right] = total.form_ < weights[0].form_ ? std::pair(weights[0], total)
                                                              : std::pair(total, weights[0]);
    if (!left.is_decimal() || !right.is_decimal() || left.form_ - right.form_ >= 19) break;
    const Double digits = left.digits() * power_of_ten(left.form_ - right.form_) + right.digits();
    const auto next = digits <= most_digits
                          ? Weight::decimal(static_cast<std::uint64_t>(digits), right.form_)
                          : std::nullopt;
    if (!next) break;
    total = *next;
  }
  if (weights.empty()) return total;
  Rational long_total = exact(total);
  for (const Weight weight : weights) long_total = long_total + exact(weight);
  return make(long_total);
}

Weight WeightPool::hundredth(Weight weight) {
  const auto quick =
      weight.is_decimal() ? Weight::decimal(weight.digits(), weight.form_ - 2) : std::nullopt;
  return quick ? *quick : make(exact(weight) / Rational(100));
}

Weight WeightPool::shortfall(std::span<const Weight> weights) {
  constexpr int places = 36;
  const auto is_short = [](Weight weight) { return weight.form_ <= 0 && weight.form_ >= -places; };
  if (!std::ranges::all_of(weights, is_short)) {
    Rational lack = 1;
    for (const Weight weight : weights) lack = lack - exact(weight);
    return lack > Rational() ? make(lack) : Weight();
  }
  Double lack = power_of_ten(places);
  for (const Weight weight : weights) {
    Double part = 0;
    if (__builtin_mul_overflow(weight.digits(), power_of_ten(places + weight.form_), &part) ||
        part >= lack)
      return {};
    lack -= part;
  }
  std::int64_t power = -places;
  for (; lack > most_digits && lack % 10 == 0; lack /= 10) ++power;
  if (lack <= most_digits) return *Weight::decimal(static_cast<std::uint64_t>(lack), power);
  const mpz_class digits = (mpz_class(static_cast<std::uint64_t>(lack >> 64U)) << 64U) +
                           static_cast<std::uint64_t>(lack);
  return make(lowest_terms(digits, big_power_of_ten(-power)));
}

Rational WeightPool::exact(Weight weight) const {
  if (weight.form_ == Weight::pooled) return pooled_[weight.digits()].first;
  if (!weight.is_decimal())
    return lowest_terms(weight.digits(), weight.form_ - Weight::widest_power);
  const mpz_class scale = big_power_of_ten(std::abs(weight.form_));
  return weight.form_ < 0 ? lowest_terms(weight.digits(), scale)
                          : lowest_terms(weight.digits() * scale, 1);
}

ExtFloat WeightPool::rounded(Weight weight) const {
  static const auto powers = [] {
    std::array<ExtFloat, Weight::widest_power + 1> table;
    for (std::size_t power = 0; power < table.size(); ++power)
      table[power] =
          to_ext_float(lowest_terms(big_power_of_ten(static_cast<std::int64_t>(power)), 1));
    return table;
  }();
  if (weight.form_ == Weight::pooled) return pooled_[weight.digits()].second;
  // Most weights take one division in doubles, which gives the same bits.
  if (weight.form_ <= 0 && weight.form_ > -19)
    return ExtFloat(static_cast<double>(weight.digits()) /
                    static_cast<double>(static_cast<std::int64_t>(power_of_ten(-weight.form_))));
  const ExtFloat digits(static_cast<double>(weight.digits()));
  if (!weight.is_decimal()) return digits / ExtFloat(weight.form_ - Weight::widest_power);
  const ExtFloat scale = powers[static_cast<std::size_t>(std::abs(weight.form_))];
  return weight.form_ < 0 ? digits / scale : digits * scale;
}

void WeightPool::add_to(Digest& digest, Weight weight) const {
  if (weight.form_ == Weight::pooled) return digest.add(exact(weight).to_string());
  digest.add(weight.digits());
  digest.add(std::int64_t{weight.form_});
}

}  // namespace sojourn::model
