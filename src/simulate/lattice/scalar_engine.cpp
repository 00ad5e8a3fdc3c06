#include "simulate/lattice/engines.hpp"

namespace sojourn::simulate {
namespace {

class ScalarBlock {
 public:
  ScalarBlock(const StepTables& tables, const BlockRandom& random)
      : move_streams_(random),
        variate_stream_(random.lanes(Stream::traps)),
        tables_(tables),
        ties_(random.stream(Stream::trap_ties)),
        kills_(tables, random) {}

  std::uint64_t walk(Block& block, Tally& tally) {
    std::vector<model::Position> walkers(block.walkers());
    Random starts = block.random().stream(Stream::starts);
    for (model::Position& walker : walkers)
      walker = rules_.position(rules_.start().draw(rules_.board(), starts));
    for (std::uint64_t batch = 0; batch * batch_rows < rules_.steps() && !walkers.empty();
         ++batch) {
      block.begin_batch(batch, rules_.steps());
      const std::size_t rows = tables_.rows_in(batch);
      kills_.draw(walkers.size(), rows);
      std::size_t kept = 0;
      for (std::size_t slot = 0; slot < walkers.size(); ++slot) {
        if (slot % group_size == 0) draw_group(rows);
        model::Fate fate = walk_batch(walkers[slot], slot % group_size, rows);
        const std::uint32_t struck = static_cast<std::uint8_t>(kills_.row_of(slot));
        if (struck < (fate.exit == model::no_exit ? fate.steps : fate.steps - 1))
          fate = {rules_.exits().kill(), struck + 1};
        tally.note(fate, batch * batch_rows);
        if (fate.exit == model::no_exit) walkers[kept++] = walkers[slot];
      }
      walkers.resize(kept);
    }
    return walkers.size();
  }

 private:
  void draw_group(std::size_t rows) {
    tables_.moves().draw(move_streams_, rows, moves_);
    for (std::size_t row = 0; tables_.has_soft_traps() && row < rows; ++row)
      variates_[row] = variate_stream_.draw();
  }

  /// As if there were no `kill`.
  model::Fate walk_batch(model::Position& walker, std::size_t column, std::size_t rows) {
    for (std::uint32_t row = 0; row < rows; ++row) {
      const model::Landing landing =
          rules_.attempt(walker, tables_.moves().move_of(moves_[row][column]));
      if (landing.kind == model::Landing::fatal)
        return {rules_.exits().of_edge(landing.edge), row + 1};
      const int margin = tables_.risk(walker.type) - (variates_[row][column] & variate_mask);
      if (margin > 1 || (margin == 1 && tables_.tie_kills(walker.type, ties_)))
        return {rules_.exits().of_trap(walker.type), row + 1};
    }
    return {.steps = static_cast<std::uint32_t>(rows)};
  }

  MoveRows moves_{};
  MoveRows variates_{};
  MoveStreams move_streams_;
  LaneStream variate_stream_;
  const StepTables& tables_;
  const model::Lattice& rules_ = tables_.rules();
  Random ties_;
  Kills kills_;
};

}  // namespace

Engine scalar_engine(const StepTables& tables) {
  return [&tables](Block& block, Tally& tally) {
    return ScalarBlock(tables, block.random()).walk(block, tally);
  };
}

}  // namespace sojourn::simulate
