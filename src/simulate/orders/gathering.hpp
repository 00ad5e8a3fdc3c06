#pragma once

#include <deque>
#include <map>
#include <vector>

#include "simulate/orders/shelf.hpp"

namespace sojourn::simulate {

/// How many values a thread would like to draw next.
struct Appetite {
  std::uint64_t least = 1;
  std::uint64_t most = 1;
};

/// An order's sums, one for each run between its cuts.
struct Supply {
  std::vector<Sum> sums;
  /// If false, they cover only the pieces before the first that is missing.
  bool complete = true;
};

/// The progress of one order. Parts come back in any order and from anywhere; two halves are added
/// as soon as both are in, so few sums are held and the total has the same bits every time.
class Gathering {
 public:
  /// What is drawn is put on the shelf too, if there is one.
  explicit Gathering(Order order, Shelf* shelf = nullptr);

  /// Uses what a shelf holds of the order. It may be of the same series with a curve and a law.
  void adopt(const Shelf& shelf);
  /// Leaves only the pieces from `first` to before `end` to be drawn.
  void confine(std::uint64_t first, std::uint64_t end);

  /// Spans that no one else has taken; none if there are no more. Shares shrink towards the end, so
  /// that `threads` threads finish together.
  std::vector<Span> take(Appetite appetite, unsigned threads);
  void add(Part part);

  [[nodiscard]] const Order& order() const { return order_; }
  [[nodiscard]] std::uint64_t values_untaken() const { return untaken_; }
  /// Those untaken, and those taken but not yet added.
  [[nodiscard]] std::uint64_t values_missing() const { return missing_; }

  /// Hands over the sums, which stay on the shelf for good.
  Supply finish();

 private:
  template <typename Keep>
  void sift(Keep keep);
  void merge(Part part);

  Order order_;
  Shelf* shelf_;
  std::vector<Span> roots_;
  std::deque<Span> todo_;
  std::map<Span, Sum> done_;
  std::uint64_t untaken_;
  std::uint64_t missing_;
};

}  // namespace sojourn::simulate
