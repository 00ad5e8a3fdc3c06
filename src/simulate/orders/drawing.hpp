// Filling orders on the threads of one process.
#pragma once

#include <functional>

#include "core/meter.hpp"
#include "core/team.hpp"
#include "simulate/orders/gathering.hpp"

namespace sojourn::simulate {

/// Draws the pieces of one series. It serves many threads at once.
struct Drawer {
  /// It tells the meter of its progress in values.
  std::function<Sum(const Span&, Meter&)> draw;
  /// A guess at the time for one value, on the high side. It only sizes the first shares.
  double nanoseconds = 1e9;
};

/// Adds up what `draw_piece` gives for each piece of a span, by halves.
Sum sum_by_halves(const Span& span, const std::function<Sum(const Span&)>& draw_piece);

/// Takes in what a thread has drawn, and gives it more; nothing once all is taken.
using Exchange = std::function<std::vector<Span>(std::vector<Part> drawn, Appetite appetite)>;

/// Every thread draws until the exchange has no more, handing in a few times a second.
void draw_all(const Team& team, const Order& order, const Drawer& drawer, Meter& meter,
              const Exchange& exchange);

/// Fills an order, with the drawer or from elsewhere, and tells the meter of the values.
using Supplier = std::function<Supply(const Order&, const Drawer&, Meter&)>;

/// What a method works with.
struct Means {
  Execution execution;
  Supplier supply;
  /// How many threads the supplier has in all. No result depends on it.
  unsigned threads = 1;
};

/// Means that draw everything here and now.
Means own_means(const Execution& execution);

}  // namespace sojourn::simulate
