// The library's own time for what bench/python_calls.py does from Python. It prints seconds as
// JSON.

#include <algorithm>
#include <chrono>
#include <iostream>

#include "sojourn/sojourn.hpp"

namespace {

template <typename Work>
double median_seconds(std::size_t repeats, Work work) {
  std::vector<double> times(repeats);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    work();
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[repeats / 2];
}

}  // namespace

int main() {
  using namespace sojourn;
  const Execution one_thread{.threads = 1};
  const WalkSpec spec{
      .axes = box({8, 8}), .moves = knight_moves(), .start = Cell{0, 0}, .steps = 30};
  const Walk knight(spec);
  constexpr std::int64_t side = 2000;
  std::vector<double> values(side * side);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = 1 + static_cast<double>(i % 1009) / 8;
  const LandscapeSpec field{.resistance = make_raster(side, side, values),
                            .mortality = {{Rational(1, 100)}},
                            .start = Uniform{},
                            .steps = 1};

  std::cout << "{\"exact\": "
            << median_seconds(2001, [&] { exact_survival(knight, {}, one_thread); })
            << ", \"simulate\": "
            << median_seconds(
                   2001,
                   [&] { simulate_survival(knight, {.walkers = 10'000, .seed = 1}, one_thread); })
            << ", \"build and exact\": "
            << median_seconds(2001, [&] { exact_survival(Walk(spec), {}, one_thread); })
            << ", \"array in\": " << median_seconds(7, [&] { return Landscape(field); })
            << ", \"array out\": 0"
            << "}\n";
}
