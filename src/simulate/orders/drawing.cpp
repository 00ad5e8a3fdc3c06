#include "simulate/orders/drawing.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>

namespace sojourn::simulate {
namespace {

/// Sizes a thread's shares by the time that the last one took. A killed run loses one share for
/// each thread, so they start short, and a run that is killed early and often still gets on.
class Pace {
 public:
  explicit Pace(double nanoseconds_per_value) : cost_(nanoseconds_per_value) {}

  [[nodiscard]] Appetite appetite() const { return {values_in(shortest), values_in(slice_)}; }

  void note(std::uint64_t values, std::chrono::duration<double, std::nano> taken) {
    // Lifetimes can have long tails, so one quick share is not believed at once.
    cost_ = std::max(taken.count() / static_cast<double>(values), cost_ / 8);
    slice_ = std::min(longest, slice_ + taken.count() / 2);
  }

  static constexpr double shortest = 2e5;

 private:
  static constexpr double longest = 2.5e8;

  [[nodiscard]] std::uint64_t values_in(double nanoseconds) const {
    return static_cast<std::uint64_t>(std::clamp(nanoseconds / cost_, 1.0, 1e15));
  }

  double cost_;
  double slice_ = 1e7;
};

}  // namespace

Sum sum_by_halves(const Span& span, const std::function<Sum(const Span&)>& draw_piece) {
  if (span.count == 1) return draw_piece(span);
  Sum sum = sum_by_halves(span.lower_half(), draw_piece);
  add(sum, sum_by_halves(span.upper_half(), draw_piece));
  return sum;
}

void draw_all(const Team& team, const Order& order, const Drawer& drawer, Meter& meter,
              const Exchange& exchange) {
  const bool slight = static_cast<double>(order.values()) * drawer.nanoseconds < Pace::shortest;
  std::atomic<bool> failed = false;
  team.for_each(slight ? 1 : team.size(), [&](std::uint64_t, std::uint64_t, unsigned) {
    Pace pace(drawer.nanoseconds);
    try {
      for (std::vector<Part> drawn; !failed;) {
        const std::vector<Span> spans = exchange(std::exchange(drawn, {}), pace.appetite());
        if (spans.empty()) return;
        const auto began = std::chrono::steady_clock::now();
        std::uint64_t values = 0;
        for (const Span& span : spans) {
          drawn.push_back({span, drawer.draw(span, meter)});
          values += span.values(order.series);
        }
        pace.note(values, std::chrono::steady_clock::now() - began);
      }
    } catch (...) {
      failed = true;
      throw;
    }
  });
}

Means own_means(const Execution& execution) {
  const auto team = std::make_shared<const Team>(execution);
  const auto supply = [team](const Order& order, const Drawer& drawer, Meter& meter) {
    Gathering gathering(order);
    std::mutex turn;
    draw_all(*team, order, drawer, meter, [&](std::vector<Part> drawn, Appetite appetite) {
      const std::lock_guard lock(turn);
      for (Part& part : drawn) gathering.add(std::move(part));
      return gathering.take(appetite, team->size());
    });
    return gathering.finish();
  };
  return {execution, supply, team->size()};
}

}  // namespace sojourn::simulate
