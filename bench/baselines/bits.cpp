// The ceiling on any simulator: SFC64 on this processor's widest vectors, and nothing else.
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
  Words a, b, c, counter;

  Words next() {
    const Words result = a + b + counter;
    counter += 1;
    a = b ^ b >> 11;
    b = c + (c << 3);
    c = (c << 24 | c >> 40) + result;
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
