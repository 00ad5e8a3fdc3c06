// For each of the other benchmark walks, the plain Boost.Random loop written for that walk alone.
// Use: loops map WALKERS STEPS FILE | loops WALK WALKERS STEPS, with a WALK that main() lists
#include <algorithm>
#include <array>
#include <boost/random/bernoulli_distribution.hpp>
#include <boost/random/discrete_distribution.hpp>
#include <boost/random/mersenne_twister.hpp>
#include <boost/random/uniform_01.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

namespace {

using Engine = boost::random::mt19937;
constexpr int down[] = {-1, 0, 0, 1};
constexpr int right[] = {0, -1, 1, 0};

template <typename Survives>
int report(long walkers, Survives survives) {
  Engine engine(1);
  long survivors = 0;
  for (long walker = 0; walker < walkers; ++walker) survivors += survives(engine);
  std::printf("%.9g\n", static_cast<double>(survivors) / static_cast<double>(walkers));
  return 0;
}

// A square text map, walled all round: # blocks, ~ kills one time in 20. The start is its center.
int on_map(long walkers, int steps, const char* path) {
  std::string cells;
  long size = 0;
  std::ifstream file(path);
  for (std::string row; std::getline(file, row); ++size) cells += row;
  boost::random::uniform_int_distribution<int> pick(0, 3);
  boost::random::bernoulli_distribution<> strikes(0.05);
  return report(walkers, [&](Engine& engine) {
    long at = size / 2 * size + size / 2;
    for (int step = 0; step < steps; ++step) {
      const int move = pick(engine);
      const long target = at + down[move] * size + right[move];
      if (cells[target] != '#') at = target;
      if (cells[at] == '~' && strikes(engine)) return false;
    }
    return true;
  });
}

int as_mortal_knight(long walkers, int steps) {
  constexpr int rows[] = {1, 2, 2, 1, -1, -2, -2, -1};
  boost::random::uniform_int_distribution<int> pick(0, 7);
  boost::random::bernoulli_distribution<> strikes(0.001);
  return report(walkers, [&](Engine& engine) {
    int row = 12;
    int column = 12;
    for (int step = 0; step < steps; ++step) {
      const int move = pick(engine);
      row += rows[move];
      column += rows[(move + 2) % 8];
      if (row < 0 || row >= 25 || column < 0 || column >= 25 || strikes(engine)) return false;
    }
    return true;
  });
}

int in_quarter_plane(long walkers, int steps) {
  boost::random::discrete_distribution<int> pick({3, 2, 3, 3});
  return report(walkers, [&](Engine& engine) {
    int row = 10;
    int column = 10;
    for (int step = 0; step < steps; ++step) {
      const int move = pick(engine);
      row += down[move];
      column += right[move];
      if (row < 0 || column < 0) return false;
    }
    return true;
  });
}

template <int axes>
int in_box(long walkers, int steps, int size) {
  boost::random::uniform_int_distribution<int> pick(0, 2 * axes - 1);
  return report(walkers, [&](Engine& engine) {
    std::array<int, axes> cell{};
    cell.fill(size / 2);
    for (int step = 0; step < steps; ++step) {
      const int move = pick(engine);
      const int at = cell[move / 2] += move % 2 * 2 - 1;
      if (at < 0 || at >= size) return false;
    }
    return true;
  });
}

int in_queue(long walkers, int steps, double arrivals) {
  boost::random::uniform_01<> uniform;
  return report(walkers, [&](Engine& engine) {
    int first = 1;
    int second = 0;
    for (int step = 0; step < steps; ++step) {
      const double served = arrivals + 2 * std::min(first, 2);
      const double drawn = uniform(engine) * (served + (second > 0 ? 3.5 : 0));
      if (drawn < arrivals) {
        ++first;
      } else if (drawn < served) {
        --first;
        ++second;
      } else {
        --second;
      }
      if (first + second == 0 || first + second >= 14) return false;
    }
    return true;
  });
}

int by_barrier(long walkers, int steps) {
  boost::random::uniform_int_distribution<int> pick(0, 7);
  boost::random::uniform_01<> uniform;
  return report(walkers, [&](Engine& engine) {
    std::array<int, 4> cell{2, 0, 0, 0};
    for (int step = 0; step < steps; ++step) {
      const int move = pick(engine);
      const int at = cell[move / 2] + move % 2 * 2 - 1;
      cell[move / 2] = move < 2 ? std::clamp(at, 0, 49) : (at + 1000) % 1000;
      if (uniform(engine) < (cell[0] < 8 ? 0.003 : cell[0] < 30 ? 0.03 : 0)) return false;
    }
    return true;
  });
}

int in_swirl(long walkers, int steps) {
  constexpr int axis_of[] = {0, 1, 2, 2, 1, 0};
  boost::random::uniform_01<> uniform;
  return report(walkers, [&](Engine& engine) {
    std::array<int, 3> cell{};
    for (int step = 0; step < steps; ++step) {
      const double weights[] = {1, 1.0 + (cell[0] % 3 + 3) % 3, 1, 1, 1 + std::abs(cell[2]) / 50.0};
      double rest = uniform(engine) * (4 + weights[1] + weights[4]);
      int move = 0;
      for (const double weight : weights) move += (rest -= weight) >= 0;
      cell[axis_of[move]] += move < 3 ? -1 : 1;
      if (cell[0] * cell[0] + cell[2] * cell[2] > 400) return false;
    }
    return true;
  });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  const std::string walk = argv[1];
  const long walkers = std::atol(argv[2]);
  const int steps = std::atoi(argv[3]);
  if (walk == "map" && argc == 5) return on_map(walkers, steps, argv[4]);
  if (walk == "kill") return as_mortal_knight(walkers, steps);
  if (walk == "quarter") return in_quarter_plane(walkers, steps);
  if (walk == "box3") return in_box<3>(walkers, steps, 21);
  if (walk == "box8") return in_box<8>(walkers, steps, 32);
  if (walk == "queue" || walk == "busy") return in_queue(walkers, steps, walk == "queue" ? 1 : 3);
  if (walk == "barrier") return by_barrier(walkers, steps);
  if (walk == "swirl") return in_swirl(walkers, steps);
  return 2;
}
