#include "exact/lattice/tiling.hpp"

#include <algorithm>
#include <atomic>

namespace sojourn::exact {
namespace {

// A tile and the rows that it slides over take about a megabyte.
constexpr std::int64_t tile_columns = 768;
constexpr std::int64_t tile_rows = 24;
constexpr std::int64_t deepest = 33;
constexpr std::int64_t farthest_slide = 66;
/// With several chunks each, threads of unequal speed still finish together. Passes are made
/// shallower for that, down to a depth at which memory does not yet hold them up.
constexpr std::int64_t chunks_per_thread = 8;
constexpr std::int64_t deep_enough = 12;
/// Fewer cells do not pay for waking another thread.
constexpr double least_chunk = 4096;

}  // namespace

Tiling::Tiling(const Window& window, const ThreadPool& pool) : window_(window), pool_(pool) {
  for (const Window::Shift& shift : window.shifts()) {
    for (std::size_t axis = 0; axis <= window.inner(); ++axis)
      slide_[axis] = std::max(slide_[axis], std::abs(shift.delta[axis]));
  }
  slide_[window.inner()] = window.margin();  // whole cache lines, where rows are long
}

std::uint64_t Tiling::depth_after(std::uint64_t step) const {
  if (window_.inner() == 0) return 1;
  const Box box = window_.active(step + 1);
  const std::int64_t slide = std::max<std::int64_t>(1, slide_[0]);
  const auto chunks =
      static_cast<std::int64_t>(std::clamp<double>(box.cells() / least_chunk, 1, pool_.size()));
  const std::int64_t rows =
      chunks == 1 && !window_.is_periodic(0) ? model::unbounded : box[0].size() / chunks;
  const std::int64_t most = std::min(farthest_slide, rows / 2) / slide;
  const std::int64_t balanced = chunks == 1 ? most : rows / (2 * slide * chunks_per_thread);
  return static_cast<std::uint64_t>(
      std::clamp(std::min(most, std::max(balanced, deep_enough)), std::int64_t{1}, deepest));
}

void Tiling::pass(std::uint64_t step, std::uint64_t depth, const Visit& visit) const {
  std::vector<Box> levels;
  for (std::uint64_t i = 1; i <= depth; ++i) levels.push_back(window_.active(step + i));
  const Range rows = levels.back()[0];
  const std::int64_t slide = slide_[0];

  const std::int64_t threads = pool_.size();
  const std::int64_t most =
      std::min(rows.size() / std::max<std::int64_t>(1, 2 * slide * std::ssize(levels)),
               static_cast<std::int64_t>(levels.back().cells() / least_chunk));
  const std::int64_t count = threads == 1 || most < 1 ? 1
                             : most < threads
                                 ? most
                                 : std::min(most / threads, chunks_per_thread) * threads;
  const auto edge = [&](std::uint64_t chunk) {
    return rows.low + rows.size() * static_cast<std::int64_t>(chunk) / count;
  };
  const auto last = static_cast<std::uint64_t>(count - 1);
  if (count == 1 && !window_.is_periodic(0)) return sweep(levels, {{rows, {}}}, true, visit);

  // The threads take the chunks in turn, and then the seams between them. A seam's wedge is filled
  // once both its chunks are done and its turn has come, by the thread that causes the last of
  // these three arrivals. So no thread waits. The last seam has half a wedge at each end of the
  // axis.
  std::vector<std::atomic<int>> arrivals(last + 1);
  const auto arrive_at = [&](std::uint64_t seam) {
    if (++arrivals[seam] < 3) return;
    const auto wedge = [&](std::uint64_t at) {
      return Chunk{{edge(at), edge(at) - 1}, {-slide, slide}};
    };
    sweep(levels,
          seam < last ? std::vector{wedge(seam + 1)} : std::vector{wedge(0), wedge(last + 1)},
          false, visit);
  };
  std::atomic<std::uint64_t> turns = 0;
  pool_.for_each(
      static_cast<std::uint64_t>(std::min(threads, count)),
      [&](std::uint64_t, std::uint64_t, unsigned) {
        std::uint64_t turn = 0;
        while ((turn = turns++) <= last) {
          sweep(levels, {{{edge(turn), edge(turn + 1) - 1}, {slide, -slide}}}, true, visit);
          arrive_at(turn);
          arrive_at(turn == 0 ? last : turn - 1);
        }
        for (; turn <= 2 * last + 1; turn = turns++) arrive_at(turn - last - 1);
      });
}

void Tiling::sweep(const std::vector<Box>& levels, const std::vector<Chunk>& chunks, bool cuts_rows,
                   const Visit& visit) const {
  const std::size_t axes = window_.inner() + 1;
  Box whole = levels.back();
  if (cuts_rows) whole[0] = chunks.front().rows;

  // The tiles are numbered with the axes reversed, so that a band of columns is walked downwards.
  Point sizes{};
  Box tiles{};
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const std::int64_t size = axis == window_.inner() ? tile_columns : tile_rows;
    const bool may_cut = axis == 0 ? cuts_rows : !window_.is_periodic(axis);
    if (!may_cut || whole[axis].size() <= size * 3 / 2 || slide_[axis] > size / 2) continue;
    sizes[axis] = size;
    tiles[axes - 1 - axis].high =
        (whole[axis].size() - 1 + slide_[axis] * (std::ssize(levels) - 1)) / size;
  }
  tiles.for_each(axes, [&](const Point& tile) {
    for (std::size_t level = 0; level < levels.size(); ++level) {
      const auto times = static_cast<std::int64_t>(level);
      Box box = levels[level];
      for (std::size_t axis = 0; axis < axes; ++axis) {
        const std::int64_t low =
            whole[axis].low + tile[axes - 1 - axis] * sizes[axis] - times * slide_[axis];
        if (sizes[axis] > 0) box[axis] = box[axis].within({low, low + sizes[axis] - 1});
      }
      for (const Chunk& chunk : chunks) {
        Box part = box;
        part[0] = part[0].within(chunk.rows.grown(chunk.drift, times));
        if (part.cells() > 0) visit(level, part);
      }
    }
  });
}

}  // namespace sojourn::exact
