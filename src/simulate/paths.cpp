#include "simulate/paths.hpp"

#include "simulate/fast_paths.hpp"

namespace sojourn::simulate {

std::vector<Path> sample_paths(const Walk& walk, const PathOptions& options) {
  if (options.count == 0) return {};
  const model::Model& model = model_of(walk);
  const auto stepper = make_scalar_stepper(model, {}, options.within_horizon);
  const std::uint64_t steps =
      options.within_horizon ? std::min(options.most_steps, model.steps()) : options.most_steps;
  Xoshiro random =
      BlockRandom({options.seed, model.fingerprint(), Use::pictures}, 0).stream(Stream::moves);
  std::vector<Path> paths(options.count);
  for (Path& path : paths) {
    ScalarStepper::State walker;
    stepper->begin(walker, random);
    path.cells.push_back(walker.position.cell);
    while (path.lifetime == 0 && path.cells.size() <= steps) {
      if (const auto exit = stepper->step(walker, random)) {
        path.lifetime = path.cells.size();
        path.exit = *exit;
      }
      const bool left =
          model.lattice() != nullptr &&
          model.lattice()->board().land(walker.position.cell).kind == model::Landing::fatal;
      path.cells.push_back(left ? path.cells.back() : walker.position.cell);
    }
  }
  return paths;
}

}  // namespace sojourn::simulate
