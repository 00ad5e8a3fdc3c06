#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>

namespace sojourn {

/// The walkers' source of random numbers: Doty-Humphrey's SFC64. It is a uniform random bit
/// generator, so the distributions of Boost.Random and <random> work on it.
class Random {
 public:
  using result_type = std::uint64_t;
  using State = std::array<std::uint64_t, 4>;

  /// The four words should look random already.
  explicit Random(const State& state) : state_(state) {}
  explicit Random(std::uint64_t seed) : state_{seed, seed, seed, 1} {
    for (int round = 0; round < 12; ++round) (*this)();
  }

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

  result_type operator()() { return advance(state_[0], state_[1], state_[2], state_[3]); }
  /// Uniform on [0, 1), in steps of 2^-53.
  double uniform() { return static_cast<double>((*this)() >> 11U) * 0x1p-53; }

  /// One draw, from a state that is held elsewhere.
  static result_type advance(std::uint64_t& a, std::uint64_t& b, std::uint64_t& c,
                             std::uint64_t& counter) {
    const std::uint64_t result = a + b + counter++;
    a = b ^ (b >> 11U);
    b = c + (c << 3U);
    c = std::rotl(c, 24) + result;
    return result;
  }

 private:
  State state_;
};

}  // namespace sojourn
