#include "model/lattice/grid.hpp"

#include <bit>
#include <cstring>

namespace sojourn::model {

bool Grid::has_walls() const {
  const std::lock_guard lock(findings->mutex);
  if (findings->has_walls) return *findings->has_walls;
  return findings->has_walls.emplace(cells.visit([]<typename Id>(const std::vector<Id>& ids) {
    if constexpr (sizeof(Id) == 1) return std::memchr(ids.data(), wall_cell, ids.size()) != nullptr;
    return std::ranges::find(ids, wall_cell) != ids.end();
  }));
}

void Grid::add_to(Digest& digest) const {
  const std::lock_guard lock(findings->mutex);
  if (findings->digests && findings->digests->first.value() == digest.value()) {
    digest = findings->digests->second;
    return;
  }
  const Digest before = digest;
  cells.visit([&]<typename Id>(const std::vector<Id>& ids) {
    constexpr std::size_t per_word = sizeof(std::uint64_t) / sizeof(Id);
    for (std::size_t first = 0; first < ids.size(); first += per_word) {
      std::uint64_t word = 0;
      for (std::size_t i = first; i < std::min(first + per_word, ids.size()); ++i)
        word = word << (8 * sizeof(Id)) | ids[i];
      digest.add(word);
    }
  });
  for (const double kill : kills) digest.add(std::bit_cast<std::uint64_t>(kill));
  findings->digests = {before, digest};
}

}  // namespace sojourn::model
