// Any bytes must give a consistent map or an InputError.
#include <cstdlib>

#include "input/maps/formats.hpp"
#include "sojourn/core/error.hpp"

namespace {

using namespace sojourn;

template <typename Parse>
void check(Parse parse) {
  try {
    const Map map = parse();
    if (map->cells.size() != static_cast<std::size_t>(map->rows * map->columns)) std::abort();
    for (std::size_t i = 0; i < map->cells.size(); ++i) {
      if (map->cells[i] >= model::first_trap + map->traps.size() + map->kills.size()) std::abort();
    }
  } catch (const InputError&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(data, data + size);
  const input::FileContext context{.memory_limit = 1U << 20U};
  check([&] { return input::parse_map(bytes, {}, context); });
  check([&] {
    return input::parse_map(bytes, {{{{" ", Tile::free}, {"é", TrapTile{}}}}}, context);
  });
  check([&] { return input::parse_kill_map(bytes, context); });
  try {
    const Raster raster = input::parse_raster(bytes, input::GridUse::resistances, context);
    if (std::ssize(raster->values) != raster->rows * raster->columns) std::abort();
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
