#include "support/beyond_tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <random>

#include "sojourn/exact/survival.hpp"

namespace sojourn::test {
namespace {

/// A process as it is put together. Its exit, if it is the question, is "end".
struct Draft {
  std::vector<std::string> variables{};
  std::vector<std::string> events{};

  std::string add(const std::string& name, int start) {
    variables.push_back(fmt::format("{} = {}", name, start));
    return name;
  }
  void shift(const std::string& rate, const std::string& variable, int by) {
    events.push_back(fmt::format("{{ rate = '{}', change = {{ {} = {} }} }}", rate, variable, by));
  }
  void turn(const std::string& rate, const std::string& from, const std::string& to) {
    events.push_back(
        fmt::format("{{ rate = '{}', change = {{ {} = -1, {} = 1 }} }}", rate, from, to));
  }
  void add(const Draft& other) {
    variables.insert(variables.end(), other.variables.begin(), other.variables.end());
    events.insert(events.end(), other.events.begin(), other.events.end());
  }

  [[nodiscard]] std::string survival(const std::string& end, double time) const {
    return fmt::format(
        "[process]\nvariables = {{ {} }}\nevents = [\n{}\n]\nexits = {{ end = '{}' }}\ntime = {}\n",
        fmt::join(variables, ", "), fmt::join(events, ",\n"), end, time);
  }
  [[nodiscard]] std::string exit(const std::string& end, double time) const {
    return survival(end, time) + "[question]\nexit = 'end'\n";
  }
};

double solved(const std::string& config) {
  const auto [walk, exit, statistic] = question_from(config);
  return exact_survival(walk, {.exit = exit}).survival.to_double();
}

std::vector<std::string> numbered(const char* stem, int count) {
  std::vector<std::string> names(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = fmt::format("{}{}", stem, i);
  return names;
}

std::string joined(const std::vector<std::string>& parts, const char* by) {
  return fmt::format("{}", fmt::join(parts, by));
}

/// Each number is drawn in a statement of its own, since the order of arguments is unspecified.
class VastFamilies {
 public:
  explicit VastFamilies(std::uint64_t seed) : random_(seed) {}

  VastModel unlike_parts() {
    Draft all;
    std::vector<std::string> ends;
    double truth = 0;
    const double time = scale(100, 3000);
    for (int group = from(6, 10); group > 0; --group) {
      Draft one;
      std::vector<std::string> parts;
      for (int part = from(4, 5); part > 0; --part) {
        const std::string up = parts.emplace_back(one.add(fmt::format("p{}_{}", group, part), 1));
        one.shift(fmt::format("{} * {}", scale(1e-5, 1e-3), up), up, -1);
        one.shift(fmt::format("{} * (1 - {})", scale(0.1, 2), up), up, 1);
      }
      truth +=
          (1 - truth) * solved(one.exit(ends.emplace_back(joined(parts, " + ") + " == 0"), time));
      all.add(one);
    }
    return {"unlike parts", all.exit(joined(ends, " or "), time), truth};
  }

  VastModel decoys() { return queues("decoys", "{} >= {}", " or ", "{}", 1e-3); }
  VastModel routes_in_a_max() {
    return queues("routes in a max", "{} / {}", ", ", "max({}) >= 1", 1);
  }
  VastModel routes_in_a_sum() {
    return queues("routes in a sum", "({} >= {})", " + ", "{} >= 1", 1);
  }

  VastModel patches() { return branching("patches", from(8, 16), scale(40, 100)); }
  VastModel long_horizon() {
    return branching("patches for a long time", from(6, 10), scale(150, 300));
  }

  VastModel coupons() {
    Draft all;
    std::vector<std::string> names;
    const double time = scale(0.3, 2);
    double truth = 1;
    for (int i = from(25, 45); i > 0; --i) {
      const double rate = scale(0.05, 3);
      all.shift(fmt::format("{} * (1 - c{})", rate, i),
                names.emplace_back(all.add(fmt::format("c{}", i), 0)), 1);
      truth *= -std::expm1(-rate * time);
    }
    return {"coupons", all.exit(fmt::format("{} == {}", joined(names, " + "), names.size()), time),
            truth};
  }

  /// They turn into each other, which leaves their total alone.
  VastModel species() {
    const int count = from(7, 12);
    const int inflow = from(8, 25);
    const double time = scale(3, 15);
    Draft all;
    const std::vector<std::string> names = numbered("s", count);
    for (const std::string& name : names) all.add(name, 1);
    for (int i = 0; i < count; ++i) {
      const double rate = scale(0.1, 0.8);
      all.shift(names[std::size_t(i)], names[std::size_t(i)], -1);
      all.turn(fmt::format("{} * s{} * (1 + s{})", rate, i, from(0, count - 1)),
               names[std::size_t(i)], names[std::size_t((i + 1) % count)]);
    }
    Draft total;
    total.shift("n", total.add("n", count), -1);
    all.shift(std::to_string(inflow), "s0", 1);
    total.shift(std::to_string(inflow), "n", 1);
    const std::string end = fmt::format(" >= {}", 2 * inflow + from(18, 35));
    return {"species", all.exit(joined(names, " + ") + end, time),
            solved(total.exit("n" + end, time))};
  }

  VastModel unlike_walkers() {
    Draft all;
    std::vector<std::string> ends;
    const double time = scale(20, 60);
    double truth = 1;
    for (int i = from(8, 12); i > 0; --i) {
      Draft one;
      const std::string x = one.add(fmt::format("x{}", i), from(-1, 1));
      for (const int by : {-1, 1}) one.shift(fmt::format("{}", scale(0.2, 0.8)), x, by);
      truth *= solved(
          one.survival(ends.emplace_back(fmt::format("abs({}) >= {}", x, from(3, 6))), time));
      all.add(one);
    }
    return {"unlike walkers", all.survival(joined(ends, " or "), time), truth};
  }

  /// The load gets there by itself, or in a rare surge, and the two are about as likely.
  VastModel surge() {
    const int count = from(6, 9);
    const double time = scale(10, 40);
    const std::string end = fmt::format(" >= {}", from(28, 36));
    const double in_surge = scale(15, 40);
    const auto draft = [&](int variables, double onset) {
      Draft all;
      all.shift(fmt::format("{} * (1 - surge)", onset), all.add("surge", 0), 1);
      all.shift("surge / 2", "surge", -1);
      for (int i = 0; i < variables; ++i) {
        const std::string load = all.add(fmt::format("n{}", i), 0);
        all.shift(fmt::format("(5 + {} * surge) / {}", in_surge, variables), load, 1);
        all.shift(load, load, -1);
      }
      return all;
    };
    const double calm = solved(draft(1, 0).exit("n0" + end, time));
    const double onset =
        scale(0.3, 3) * calm * 1e-4 / solved(draft(1, 1e-4).exit("n0" + end, time));
    const std::vector<std::string> names = numbered("n", count);
    return {"a surge or none", draft(count, onset).exit(joined(names, " + ") + end, time),
            solved(draft(1, onset).exit("n0" + end, time))};
  }

  /// By Wald's identity, since an exponential step overshoots by an exponential amount.
  VastModel ruin() {
    const double claim = scale(0.5, 50);
    const double premium = claim * from(15, 30) / 10;
    const double high = claim * from(40, 90);
    const double low = claim * from(3, 10);
    const double tilt = 1 / claim - 1 / premium;
    const double below = std::exp(-tilt * low) / (1 + tilt * premium);
    return {"ruin",
            fmt::format("[process]\nreals = {{ claims = 0, premiums = 0 }}\nevents = [{{ change = "
                        "{{ claims = 'exponential({})', "
                        "premiums = 'exponential({})' }} }}]\nexits = {{ end = 'claims - premiums "
                        "> {}', safe = 'premiums - claims > {}' }}\n"
                        "[question]\nexit = 'end'\n",
                        claim, premium, high, low),
            (1 - below) / (std::exp(tilt * high) / (1 - tilt * claim) - below)};
  }

  /// The sum of the coordinates is a gambler's walk.
  VastModel slanted_lattice() {
    constexpr int axes = 6;
    const double odds = from(15, 30) / 10.0;
    const int high = from(25, 45);
    std::vector<std::string> moves;
    std::vector<std::string> weights;
    for (int axis = 0; axis < axes; ++axis) {
      const int other = from(0, axes - 1);
      const std::string weight = fmt::format("(1 + {} * (x{} > 0))", from(0, 3), other);
      for (const int by : {1, -1}) {
        std::array<int, axes> move{};
        move.at(std::size_t(axis)) = by;
        moves.push_back(fmt::format("[{}]", fmt::join(move, ", ")));
        weights.push_back(fmt::format("'{} * {}'", by > 0 ? 1 : odds, weight));
      }
    }
    return {"a slanted lattice",
            fmt::format("[walk]\nbounds = [{0}, {0}, {0}, {0}, {0}, {0}]\nmoves = [{1}]\nweights = "
                        "[{2}]\nstart = [1, 0, 0, 0, 0, 0]\n"
                        "traps = [{{ where = '{3} >= {4}', name = 'end' }}, {{ where = '{3} <= 0', "
                        "name = 'home' }}]\n[question]\nexit = 'end'\n",
                        "[-inf, inf]", joined(moves, ", "), joined(weights, ", "),
                        "x0 + x1 + x2 + x3 + x4 + x5", high),
            (odds - 1) / (std::pow(odds, high) - 1)};
  }

  /// A declining population on a ring. The chance that one individual's line lasts follows a
  /// differential equation.
  VastModel branching(const char* family, int count, double time) {
    Draft all;
    const std::vector<std::string> names = numbered("n", count);
    std::vector<std::array<double, 3>> rates;
    for (const std::string& name : names) all.add(name, name == "n0" ? 1 : 0);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const auto [birth, death, move] =
          rates.emplace_back(std::array{scale(0.2, 0.8), scale(1, 1.5), scale(0.1, 0.3)});
      all.shift(fmt::format("{} * n{}", birth, i), names[i], 1);
      all.shift(fmt::format("{} * n{}", death, i), names[i], -1);
      all.turn(fmt::format("{} * n{}", move, i), names[i], names[(i + 1) % names.size()]);
    }
    constexpr double step = 1.0 / 512;
    const auto advanced = [&](std::vector<double> chances, const std::vector<double>& at,
                              double by) {
      for (std::size_t i = 0; i < at.size(); ++i) {
        const auto [birth, death, move] = rates[i];
        chances[i] += by * (birth * at[i] * (1 - at[i]) - death * at[i] +
                            move * (at[(i + 1) % at.size()] - at[i]));
      }
      return chances;
    };
    std::vector<double> chances(names.size(), 1);
    for (long i = std::lround(time / step); i > 0; --i)
      chances = advanced(chances, advanced(chances, chances, step / 2), step);
    return {family, all.survival(joined(names, " + ") + " == 0", time), chances.front()};
  }

 private:
  int from(int low, int high) {
    return low + static_cast<int>(random_() % static_cast<std::uint64_t>(high - low + 1));
  }
  /// Even in logs, to two digits.
  double scale(double low, double high) {
    return std::stod(fmt::format("{:.2g}", low * std::pow(high / low, from(0, 1000) / 1000.0)));
  }

  /// Independent queues of like chances, but for the `decoy` times less of those with short ways.
  VastModel queues(const char* family, std::string_view form, const char* by,
                   std::string_view whole, double decoy) {
    Draft all;
    std::vector<std::string> ends;
    const double time = scale(20, 80);
    const double chance = scale(1e-14, 1e-9);
    double truth = 0;
    for (int i = from(5, 7); i > 0; --i) {
      Draft one;
      const std::string queue = one.add(fmt::format("q{}", i), 0);
      const double load = i % 2 == 0 ? scale(0.001, 0.03) : scale(0.1, 0.4);
      const double service = scale(1, 3);
      one.shift(fmt::format("{:.3g}", load * service), queue, 1);
      one.shift(fmt::format("if({} > 0, {}, 0)", queue, service), queue, -1);
      const long limit = std::lround(std::log(chance * (i % 2 == 0 ? decoy : 1)) / std::log(load));
      truth += (1 - truth) * solved(one.exit(fmt::format("{} >= {}", queue, limit), time));
      ends.push_back(fmt::format(fmt::runtime(form), queue, limit));
      all.add(one);
    }
    return {family, all.exit(fmt::format(fmt::runtime(whole), joined(ends, by)), time), truth};
  }

  std::mt19937_64 random_;
};

}  // namespace

input::Question question_from(const std::string& text) {
  input::Config config({"hiding.toml", text}, {}, {.memory_limit = 1U << 30U});
  return config.question(config.settings());
}

std::uint64_t from_environment(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return text != nullptr ? std::stoull(text) : otherwise;
}

VastModel ring_of_patches(int count, double time) {
  return VastFamilies(0).branching("patches", count, time);
}

VastModel vast_model(std::uint64_t seed) {
  constexpr std::array families{
      &VastFamilies::unlike_parts,    &VastFamilies::decoys,  &VastFamilies::routes_in_a_max,
      &VastFamilies::routes_in_a_sum, &VastFamilies::patches, &VastFamilies::long_horizon,
      &VastFamilies::coupons,         &VastFamilies::species, &VastFamilies::unlike_walkers,
      &VastFamilies::surge,           &VastFamilies::ruin,    &VastFamilies::slanted_lattice};
  static_assert(families.size() == vast_families);
  return (VastFamilies(seed).*families.at(seed % families.size()))();
}

}  // namespace sojourn::test
