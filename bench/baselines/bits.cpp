// The ceiling on any simulator: xoshiro256++ on this processor's widest vectors, and nothing else.
// Use: bits COUNT, for that many random bits.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace {

#if defined(__AVX512F__)
constexpr int lanes = 8;
#elif defined(__AVX2__)
constexpr int lanes = 4;
#else
constexpr int lanes = 2;
#endif
using Words [[gnu::vector_size(8 * lanes)]] = std::uint64_t;

struct Generator {
  Words s0, s1, s2, s3;

  Words next() {
    const Words sum = s0 + s3;
    const Words result = (sum << 23 | sum >> 41) + s0;
    const Words carried = s1 << 17;
    s2 ^= s0;
    s3 ^= s1;
    s1 ^= s2;
    s0 ^= s3;
    s2 ^= carried;
    s3 = s3 << 45 | s3 >> 19;
    return result;
  }
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  Words seed{};
  for (int lane = 0; lane < lanes; ++lane) seed[lane] = 0x9E3779B97F4A7C15U * (lane + argc);
  // Two generators hide each other's latency.
  Generator one{seed, seed * 3, seed * 5, seed * 7};
  Generator other{seed * 9, seed * 11, seed * 13, seed * 15};
  Words all{};
  for (long rounds = std::atol(argv[1]) / (128 * lanes); rounds > 0; --rounds)
    all ^= one.next() ^ other.next();
  for (int lane = 0; lane < lanes; ++lane) std::printf("%lx ", all[lane]);
}
