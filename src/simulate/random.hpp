// The random streams. Each is a pure function of its key, so it does not matter which thread,
// kernel or machine draws it, or when.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace sojourn::simulate {

/// xoshiro256++ (Blackman and Vigna 2021). It models the engine concept of Boost.Random and of
/// <random>.
class Xoshiro {
 public:
  using result_type = std::uint64_t;
  using State = std::array<std::uint64_t, 4>;

  explicit Xoshiro(const State& state) : state_(state) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

  result_type operator()() { return advance(state_[0], state_[1], state_[2], state_[3]); }

  static result_type advance(std::uint64_t& s0, std::uint64_t& s1, std::uint64_t& s2,
                             std::uint64_t& s3) {
    const std::uint64_t result = std::rotl(s0 + s3, 23) + s0;
    const std::uint64_t carried = s1 << 17U;
    s2 ^= s0;
    s3 ^= s1;
    s1 ^= s2;
    s0 ^= s3;
    s2 ^= carried;
    s3 = std::rotl(s3, 45);
    return result;
  }

 private:
  State state_;
};

/// Eight xoshiro256++ generators side by side, whatever the vector width. One draw is 64 bytes:
/// each generator's word in turn, least significant byte first.
struct alignas(64) LaneStream {
  static constexpr std::size_t lanes = 8;
  using Draw = std::array<std::uint8_t, lanes * sizeof(std::uint64_t)>;

  /// state[word][lane]
  std::array<std::array<std::uint64_t, lanes>, 4> state;

  Draw draw();
};

/// Runs of one walk and seed that must be independent. The values are part of every seeded result.
enum class Use : std::uint8_t {
  plain = 0,
  importance = 1,
  splitting = 2,
  custom = 3,
  pictures = 4,
  reference = 5,
  single_walkers = 6,
  leap = 7,
  leap_trial = 8,
  /// Each run of a pilot takes the next.
  first_pilot = 16,
};

/// What sets one simulation's streams apart from another's.
struct StreamKey {
  std::uint64_t seed = 0;
  /// Lattice::fingerprint(), so that a walk draws the same numbers alone as in a sweep.
  std::uint64_t walk = 0;
  Use use = Use::plain;
};

/// The values are part of every seeded result: add to them, never renumber.
enum class Stream : std::uint8_t {
  moves = 0,
  move_ties = 1,
  kills = 2,
  kill_ties = 3,
  starts = 4,
  direct_steps = 5,
  exits = 6,
};

/// Philox4x64-10 (Salmon, Moraes, Dror and Shaw 2011), keyed for one block of walkers.
class BlockRandom {
 public:
  BlockRandom(const StreamKey& key, std::uint64_t block) : key_(key), block_(block) {}

  /// Four words that depend on every argument.
  [[nodiscard]] Xoshiro::State words(Stream which, std::uint64_t major, std::uint64_t minor) const;
  [[nodiscard]] Xoshiro stream(Stream which) const { return Xoshiro(words(which, 0, 0)); }
  [[nodiscard]] LaneStream lanes(Stream which) const;

 private:
  StreamKey key_;
  std::uint64_t block_;
};

/// Uniform on [0, 1), in steps of 2^-53.
inline double to_unit(std::uint64_t word) { return static_cast<double>(word >> 11U) * 0x1p-53; }

}  // namespace sojourn::simulate
