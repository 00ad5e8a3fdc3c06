// Several steps in one pass through the cache.
//
// The places are cut into tiles, and each tile takes all the steps of a pass before the next takes
// any. From one step to the next a tile slides back by the longest move, so it needs only what it
// and earlier tiles have found, and overwrites only what no later tile needs: the two tables of a
// plain step are enough. For the threads, axis 0 is cut into chunks that shrink with each step;
// the wedges left between them and at the ends are filled afterwards.
//
// Every place gets the same arithmetic as in plain steps, so no result depends on the cut.
#pragma once

#include <functional>
#include <vector>

#include "core/thread_pool.hpp"
#include "exact/lattice/window.hpp"

namespace sojourn::exact {

class Tiling {
 public:
  /// Takes the step of the pass, from 0, on a box of places.
  using Visit = std::function<void(std::size_t level, const Box& box)>;

  Tiling(const Window& window, const ThreadPool& pool);

  /// How many steps a pass should take after this step, at the most. 1 if tiles would not help.
  [[nodiscard]] std::uint64_t depth_after(std::uint64_t step) const;

  /// Covers the active places of the `depth` steps after this one.
  void pass(std::uint64_t step, std::uint64_t depth, const Visit& visit) const;

 private:
  /// The rows of axis 0 that are `rows` at level 0, with each end moving by so much at each level.
  struct Chunk {
    Range rows;
    Range drift;
  };

  void sweep(const std::vector<Box>& levels, const std::vector<Chunk>& chunks, bool cuts_rows,
             const Visit& visit) const;

  const Window& window_;
  const ThreadPool& pool_;
  Point slide_{};
};

}  // namespace sojourn::exact
