#include "simulate/random.hpp"

namespace sojourn::simulate {
namespace {

/// Philox4x64-10. It is written out here because not every package source has Random123.
Random::State philox(Random::State counter, std::array<std::uint64_t, 2> key) {
  __extension__ using Results = unsigned __int128;
  for (int round = 0; round < 10; ++round) {
    const Results first = Results{0xD2E7470EE14C6C93U} * counter[0];
    const Results second = Results{0xCA5A826395121157U} * counter[2];
    counter = {static_cast<std::uint64_t>(second >> 64U) ^ counter[1] ^ key[0],
               static_cast<std::uint64_t>(second),
               static_cast<std::uint64_t>(first >> 64U) ^ counter[3] ^ key[1],
               static_cast<std::uint64_t>(first)};
    key = {key[0] + 0x9E3779B97F4A7C15U, key[1] + 0xBB67AE8584CAA73BU};
  }
  return counter;
}

}  // namespace

static_assert(std::endian::native == std::endian::little, "draws are read as little-endian bytes");

LaneStream::Draw LaneStream::draw() {
  std::array<std::uint64_t, lanes> words{};
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    words[lane] = Random::advance(state[0][lane], state[1][lane], state[2][lane], state[3][lane]);
  }
  return std::bit_cast<Draw>(words);
}

Random::State BlockRandom::words(Stream which, std::uint64_t major, std::uint64_t minor) const {
  const std::uint64_t kind =
      static_cast<std::uint64_t>(key_.purpose) << 8U | static_cast<std::uint64_t>(which);
  return philox({block_, kind, major, minor}, {key_.seed, key_.walk});
}

LaneStream BlockRandom::lanes(Stream which) const {
  LaneStream stream{};
  for (std::size_t lane = 0; lane < LaneStream::lanes; ++lane) {
    const Random::State state = words(which, 0, lane);
    for (std::size_t word = 0; word < state.size(); ++word) stream.state[word][lane] = state[word];
  }
  return stream;
}

}  // namespace sojourn::simulate
