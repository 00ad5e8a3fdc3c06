#include "support/enumerate.hpp"

#include <algorithm>
#include <numeric>

#include "core/rational_math.hpp"

namespace sojourn::test {
namespace {

struct Target {
  Cell cell;
  std::string exit;  // empty unless the move is fatal
  bool blocked = false;
};

class Enumerator {
 public:
  explicit Enumerator(const WalkSpec& spec) : spec_(spec) {
    found_.survival.resize(spec.steps + 1);
  }

  Enumeration run() {
    std::vector<Cell> starts;
    if (const auto& weighted = spec_.weighted_start) {
      Rational total;
      for (const Rational& weight : weighted->weights) total = total + weight;
      for (std::size_t i = 0; i < weighted->cells.size(); ++i)
        follow(weighted->cells[i], 0, weighted->weights[i] / total);
    } else if (const Cell* start = std::get_if<Cell>(&spec_.start)) {
      starts.push_back(*start);
    } else {
      list_starts({}, starts);
    }
    for (const Cell& start : starts) follow(start, 0, Rational(1) / Rational(starts.size()));
    return found_;
  }

 private:
  void list_starts(Cell prefix, std::vector<Cell>& starts) const {
    if (prefix.size() == spec_.axes.size()) {
      const Target here = aim(prefix, Move(prefix.size()));
      if (here.exit.empty() && !here.blocked && trap_on(prefix).kill != Rational(1)) {
        starts.push_back(prefix);
      }
      return;
    }
    const Axis& axis = spec_.axes[prefix.size()];
    for (prefix.push_back(*axis.low); prefix.back() <= *axis.high; ++prefix.back()) {
      list_starts(prefix, starts);
    }
  }

  [[nodiscard]] Trap trap_on(const Cell& cell) const {
    for (const Trap& trap : spec_.traps) {
      if (std::count(trap.cells.begin(), trap.cells.end(), cell) > 0 ||
          (trap.where && trap.where->at(cell) != Rational()))
        return {{}, trap.kill_formula ? trap.kill_formula->at(cell) : trap.kill, trap.name};
    }
    return {{}, 0};
  }

  [[nodiscard]] Target aim(const Cell& from, const Move& move) const {
    Target target{from, ""};
    for (std::size_t i = 0; i < from.size(); ++i) {
      const Axis& axis = spec_.axes[i];
      std::int64_t& at = target.cell[i] += move[i];
      while (axis.low_side == Side::wrap && at < *axis.low) at += *axis.high - *axis.low + 1;
      while (axis.low_side == Side::wrap && at > *axis.high) at -= *axis.high - *axis.low + 1;
      if (axis.low && axis.low_side == Side::clamp) at = std::max(at, *axis.low);
      if (axis.high && axis.high_side == Side::clamp) at = std::min(at, *axis.high);
      const bool under = axis.low && at < *axis.low;
      if (!under && !(axis.high && at > *axis.high)) continue;
      if ((under ? axis.low_side : axis.high_side) == Side::block) {
        target.blocked = true;
      } else if (target.exit.empty()) {
        target.exit = "axis" + std::to_string(i) + (under ? "-low" : "-high");
      }
    }
    for (const HalfSpace& half : spec_.halfspaces) {
      const std::int64_t sum = std::inner_product(half.normal.begin(), half.normal.end(),
                                                  target.cell.begin(), std::int64_t{0});
      if (sum < half.min && target.exit.empty()) target.exit = half.name;
    }
    target.blocked |= std::count(spec_.walls.begin(), spec_.walls.end(), target.cell) > 0;
    for (const Formula& wall : spec_.wall_formulas)
      target.blocked |= wall.at(target.cell) != Rational();
    target.blocked &= target.exit.empty();
    return target;
  }

  void die(const std::string& exit, const Rational& chance) {
    if (chance != Rational()) found_.exits[exit] = found_.exits[exit] + chance;
  }

  void follow(const Cell& cell, std::uint64_t step, const Rational& chance) {
    if (chance == Rational()) return;
    found_.survival[step] = found_.survival[step] + chance;
    if (step == spec_.steps) {
      found_.places[cell] = found_.places[cell] + chance;
      return;
    }
    path_.push_back(cell);
    std::vector<std::pair<Target, Rational>> choices;
    Rational total;
    for (std::size_t i = 0; i < spec_.moves.size(); ++i) {
      const Target target = aim(cell, spec_.moves[i]);
      if (target.blocked && spec_.blocked == Blocked::redraw) continue;
      choices.emplace_back(target, !spec_.weight_formulas.empty()
                                       ? spec_.weight_formulas[i].at(cell)
                                   : spec_.weights.empty() ? Rational(1)
                                                           : spec_.weights[i]);
      total = total + choices.back().second;
    }
    if (total == Rational()) {
      total = 1;
      choices = {{Target{cell, ""}, total}};
    }
    for (const auto& [target, weight] : choices) {
      const Rational taken = chance * weight / total;
      if (taken == Rational()) continue;
      if (!target.exit.empty()) {
        die(target.exit, taken);
        continue;
      }
      const Cell& next = target.blocked ? cell : target.cell;
      const bool known = std::count(path_.begin(), path_.end(), next) > 0;
      const Rational lost =
          taken * (known ? Rational(spec_.self_avoiding ? 1 : 0) : spec_.trap_density);
      die(known ? "revisit" : "trap", lost);
      const Trap trap = trap_on(next);
      const Rational spared = (taken - lost) * (Rational(1) - trap.kill);
      die(trap.name, (taken - lost) * trap.kill);
      const Rational kill = spec_.kill_formula ? spec_.kill_formula->at(next) : spec_.kill;
      die("kill", spared * kill);
      follow(next, step + 1, spared * (Rational(1) - kill));
    }
    path_.pop_back();
  }

  const WalkSpec& spec_;
  Enumeration found_;
  std::vector<Cell> path_;
};

}  // namespace

Enumeration enumerate_paths(const WalkSpec& spec) { return Enumerator(spec).run(); }

}  // namespace sojourn::test
