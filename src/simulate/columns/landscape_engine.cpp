#include "core/kernel_access.hpp"
#include "simulate/columns/engines.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simulate/columns/landscape_engine.cpp"
#include <hwy/foreach_target.h>

#include "simulate/columns/columns-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sojourn::simulate::HWY_NAMESPACE {
namespace {

using model::LandscapeChain;

/// LandscapeChain's step, for the walkers of one block. It reads the rasters themselves.
class LandscapeStep {
 public:
  LandscapeStep(const LandscapeChain& rules, const BlockRandom& random)
      : lanes_(random.lanes(Stream::moves)),
        rules_(rules),
        sums_(std::max(rules.fates().size(), rules.deltas().size())) {}

  void operator()(const Chunk& chunk, Column& fates) {
    const std::size_t count = chunk.size;
    const auto width = static_cast<double>(rules_.grid().columns);
    for (std::size_t i = 0; i < count; ++i)
      cells_[i] =
          static_cast<std::int32_t>(chunk.coordinates[0][i] * width + chunk.coordinates[1][i]);
    Column fate;
    Column move;
    sum_fates(count);
    draw(count, rules_.fates().size(), 1, fate);
    sum_conductances(chunk);
    draw(count, rules_.deltas().size(), 0, move);

    for (std::size_t i = 0; i < count; ++i) {
      const auto met = static_cast<std::size_t>(static_cast<std::int32_t>(fate[i]));
      const auto taken = static_cast<std::size_t>(static_cast<std::int32_t>(move[i]));
      std::int64_t cell = cells_[i];
      if (met == rules_.fates().size() && taken < rules_.deltas().size()) {
        const model::Point& delta = rules_.deltas()[taken];
        chunk.coordinates[0][i] += static_cast<double>(delta[0]);
        chunk.coordinates[1][i] += static_cast<double>(delta[1]);
        cell += delta[0] * rules_.grid().columns + delta[1];
      }
      const std::uint32_t exit =
          met + 1 < rules_.fates().size()
              ? rules_.fates()[met].exit
              : rules_.exit_on(rules_.grid().cells[static_cast<std::size_t>(cell)]);
      fates[i] = exit == LandscapeChain::no_exit ? alive : exit;
    }
  }

 private:
  void read(const model::LayerValues& layer, std::size_t count, Column& out) const {
    if (!layer.raster) return void(std::fill_n(out.begin(), count, layer.number));
    const double* const values = layer.raster->values.data();
    for (std::size_t i = 0; i < count; ++i) out[i] = values[cells_[i]];
  }

  void sum_fates(std::size_t count) {
    for (std::size_t fate = 0; fate < rules_.fates().size(); ++fate) {
      Column& sums = sums_[fate];
      read(rules_.fates()[fate].chance, count, sums);
      if (fate == 0) continue;
      for (std::size_t i = 0; i < count; ++i) sums[i] += sums_[fate - 1][i];
    }
  }

  void sum_conductances(const Chunk& chunk) {
    const std::size_t count = chunk.size;
    const model::Grid& grid = rules_.grid();
    const model::LayerValues& resistance = rules_.resistance();
    const auto last_row = static_cast<double>(grid.rows - 1);
    const auto last_column = static_cast<double>(grid.columns - 1);
    const auto last_cell = static_cast<std::int32_t>(grid.cells.size() - 1);
    Column here;
    read(resistance, count, here);
    Column there = here;
    Column total{};
    for (std::size_t move = 0; move < rules_.deltas().size(); ++move) {
      const model::Point& delta = rules_.deltas()[move];
      if (resistance.raster) {
        const double* const values = resistance.raster->values.data();
        const auto offset = static_cast<std::int32_t>(delta[0] * grid.columns + delta[1]);
        for (std::size_t i = 0; i < count; ++i)
          there[i] = values[std::min(std::max(cells_[i] + offset, 0), last_cell)];
      }
      const double nearness = LandscapeChain::nearness(delta);
      const auto down = static_cast<double>(delta[0]);
      const auto right = static_cast<double>(delta[1]);
      double* HWY_RESTRICT const sums = sums_[move].data();
      for (std::size_t i = 0; i < count; ++i) {
        const double row = chunk.coordinates[0][i] + down;
        const double column = chunk.coordinates[1][i] + right;
        const double room =
            std::min(std::min(row, last_row - row), std::min(column, last_column - column));
        const double conductance = (room < 0 ? 0 : nearness) / (here[i] + there[i]);
        sums[i] = total[i] += conductance > 0 ? conductance : 0;  // it is NaN without data
      }
    }
  }

  /// Counts the running sums that a uniform number passes, which runs up to the last of them or to
  /// `least_total`. It passes all if the total is 0.
  void draw(std::size_t count, std::size_t outcomes, double least_total, Column& passed) {
    Column drawn;
    draw_uniforms(lanes_, count, drawn);
    for (std::size_t i = 0; i < count; ++i) {
      drawn[i] *= std::max(least_total, double{sums_[outcomes - 1][i]});
      passed[i] = 0;
    }
    for (const Column& sums : std::span(sums_).first(outcomes)) {
      for (std::size_t i = 0; i < count; ++i) passed[i] += sums[i] <= drawn[i] ? 1 : 0;
    }
  }

  LaneStream lanes_;
  const LandscapeChain& rules_;
  std::vector<Column> sums_;
  std::array<std::int32_t, chunk_size> cells_;
};

}  // namespace

std::uint64_t walk_landscape_columns(const LandscapeChain& rules, Block& block, Tally& tally) {
  LandscapeStep step(rules, block.random());
  return walk_columns(rules, step, block, tally);
}

}  // namespace sojourn::simulate::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sojourn::simulate {

HWY_EXPORT(walk_landscape_columns);

Engine column_engine(const model::LandscapeChain& rules, const Execution& execution) {
  const auto walk = is_scalar(execution.kernel)
                        ? HWY_STATIC_DISPATCH(walk_landscape_columns)
                        : SOJOURN_DISPATCH(walk_landscape_columns, execution.kernel);
  return [walk, &rules](Block& block, Tally& tally) { return walk(rules, block, tally); };
}

}  // namespace sojourn::simulate
#endif
