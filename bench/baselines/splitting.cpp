// Guided splitting in plain scalar code, for a knight from the corner of a square board: Sojourn's
// estimator, with its sine guide, its floors and its resampling, written for this walk alone.
// Use: splitting SIZE STEPS POPULATION REPLICATES. It prints the estimate's base-10 logarithm.
#include <algorithm>
#include <boost/random/mersenne_twister.hpp>
#include <boost/random/uniform_01.hpp>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int down[] = {2, 2, -2, -2, 1, 1, -1, -1};
constexpr int right[] = {1, -1, 1, -1, 2, -2, 2, -2};

struct Particle {
  int row = 0;
  int column = 0;
  double weight = 1;
};

// Along one axis, with two zeros beyond each side: Brownian motion's survival for the steps left.
std::vector<double> profile(int size, int steps_left) {
  std::vector<double> guess(size + 4);
  const double overshoot = 1.4;
  const double wave = M_PI / (size - 1 + 2 * overshoot);
  for (int x = 0; x < size; ++x) {
    for (int mode = 1; mode < 12; mode += 2) {
      guess[x + 2] += std::sin(mode * wave * (x + overshoot)) / mode *
                      std::exp(-(mode * mode - 1) * wave * wave * 1.25 * steps_left);
    }
    if (steps_left == 0) guess[x + 2] = 1;
  }
  return guess;
}

class Splitter {
 public:
  Splitter(int size, int steps) : steps_(steps) {
    for (int left = 0; left <= steps; ++left) profiles_.push_back(profile(size, left));
  }

  // The natural logarithm of one replicate.
  double replicate(int population) {
    std::vector<Particle> particles(population);
    double log_scale = 0;
    for (int left = steps_; left > 0; --left) {
      if ((steps_ - left) % 4 == 0) log_scale += resample(particles, &profiles_[left][2]);
      const double caution = 1 / (3 + 1.5 * (left - 1));
      for (Particle& particle : particles) step(particle, &profiles_[left - 1][2], caution);
    }
    double sum = 0;
    for (const Particle& particle : particles) sum += particle.weight;
    return log_scale + std::log(sum / population);
  }

 private:
  void step(Particle& particle, const double* guess, double caution) {
    double terms[8];
    double sum = 0;
    int open = 0;
    for (int move = 0; move < 8; ++move) {
      terms[move] = guess[particle.row + down[move]] * guess[particle.column + right[move]];
      sum += terms[move];
      open += terms[move] > 0;
    }
    const double least = caution * sum / open;
    double total = 0;
    for (double& term : terms) total += term = term > 0 ? std::max(term, least) : 0;
    double drawn = uniform_(engine_) * total;
    int move = 0;
    while (move < 7 && (drawn -= terms[move]) >= 0) ++move;
    particle = {particle.row + down[move], particle.column + right[move],
                particle.weight * total / (8 * terms[move])};
  }

  // Returns the logarithm of the factor that it takes out of every weight.
  double resample(std::vector<Particle>& particles, const double* guess) {
    const std::size_t size = particles.size();
    shares_.clear();
    for (const Particle& one : particles)
      shares_.push_back(one.weight * guess[one.row] * guess[one.column]);
    const double top = *std::max_element(shares_.begin(), shares_.end());
    double total = 0;
    double squares = 0;
    for (double& share : shares_) {
      total += share = std::max(share / top, 0.02);
      squares += share * share;
    }
    if (total * total >= 0.8 * static_cast<double>(size) * squares) return 0;
    const double spacing = total / static_cast<double>(size);
    double running = uniform_(engine_) * spacing;
    copies_.clear();
    for (std::size_t i = 0; i < size; ++i) {
      particles[i].weight *= spacing / (shares_[i] * top);
      for (running += shares_[i]; running >= spacing && copies_.size() < size; running -= spacing)
        copies_.push_back(particles[i]);
    }
    copies_.resize(size, particles.back());
    particles.swap(copies_);
    return std::log(top);
  }

  int steps_;
  std::vector<std::vector<double>> profiles_;
  std::vector<double> shares_;
  std::vector<Particle> copies_;
  boost::random::mt19937 engine_{1};
  boost::random::uniform_01<double> uniform_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  Splitter splitter(std::atoi(argv[1]), std::atoi(argv[2]));
  const int population = std::atoi(argv[3]);
  const int replicates = std::atoi(argv[4]);
  const double first = splitter.replicate(population);
  double sum = 1;
  for (int i = 1; i < replicates; ++i) sum += std::exp(splitter.replicate(population) - first);
  std::printf("%.9g\n", (first + std::log(sum / replicates)) / std::log(10));
}
