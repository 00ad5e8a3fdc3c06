// Any bytes must give an InputError, or a chain whose chances add up to 1.

#include <cmath>
#include <cstdlib>

#include "input/chains/formats.hpp"
#include "sojourn/sojourn.hpp"

namespace {

using namespace sojourn;

const Execution small{.threads = 1, .memory_limit = 1U << 22U};

void solve(const Edges& edges) {
  if (edges->size() > 100) return;
  const Chain chain({edges, edges->names()[0], 3});
  const LifetimeLaw law = exact_law(chain, CurveDetail::every_step, small);
  double total = law.points.back().survival.to_double();
  for (const ExitChance& exit : law.exits) total += exit.chance.to_double();
  if (std::abs(total - 1) > 1e-9) std::abort();
  simulate_survival(chain, {.walkers = 8}, small);
  simulate_survival(chain, {.walkers = 8, .method = Method::importance}, small);
}

template <typename Action>
void attempt(Action action) {
  try {
    action();
  } catch (const InputError&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(data, data + size);
  const input::FileContext context{.memory_limit = 1U << 20U};
  // The size picks the keys.
  const auto bit = [&](unsigned number) { return (size >> number & 1U) != 0; };
  for (const bool is_matrix : {false, true}) {
    input::ChainKeys keys{{}, is_matrix};
    if (bit(0)) keys.values = bit(1) ? EdgeValues::weights : EdgeValues::percent;
    if (!bit(0) && bit(1)) keys.remainder = "rest";
    if (bit(2) && is_matrix) keys.from = FromLines::columns;
    if (bit(2) && !is_matrix) keys.orientation = Orientation::undirected;
    if (bit(3) && bit(0) && !is_matrix) keys.weight_column = "3";
    input::FileContext given = context;
    if (bit(4)) given.csv = {.header = bit(0), .row_names = bit(1)};
    attempt([&] {
      input::LineSource lines = input::LineSource::of(bytes);
      solve(parse_chain(lines, keys, given));
    });
  }
  attempt([&] {
    input::LineSource lines = input::LineSource::of(bytes);
    parse_labels(lines, model::StateNames(9), context);
  });
  return 0;
}
