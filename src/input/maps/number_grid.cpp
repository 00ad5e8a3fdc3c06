#include "input/maps/number_grid.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "core/resources.hpp"
#include "core/text.hpp"
#include "input/csv_reader.hpp"

namespace sojourn::input {

bool lacks_data(double value, double mark) {
  // The lowest float is a common mark, printed to different lengths in the header and the body.
  const double slack = std::abs(mark) > 1e30 && std::isfinite(mark) ? 1e-5 : 0;
  return std::isnan(value) || value == mark ||
         (slack > 0 && std::abs(value - mark) <= slack * std::abs(mark));
}

void NumberGrid::begin(const model::Footprint& footprint, double no_data) {
  no_data_ = no_data;
  static_cast<model::Footprint&>(grid_) = footprint;
  static_cast<model::Footprint&>(raster_) = footprint;
  if (!is_raster()) return;
  const auto cells = static_cast<std::size_t>(footprint.rows * footprint.columns);
  require_memory(static_cast<double>(cells * sizeof(double)),
                 {.memory_limit = context_.memory_limit}, context_.at(0, "the raster"),
                 "use a coarser one");
  raster_.values.reserve(cells);
}

void NumberGrid::take(model::RasterData raster) {
  if (!is_raster()) return add_all(raster);
  raster_ = std::move(raster);
}

void NumberGrid::add_all(const model::RasterData& raster) {
  begin(raster, std::numeric_limits<double>::quiet_NaN());
  for (const double value : raster.values) {
    if (!add(value))
      context_.fail(0,
                    fmt::format("the cell [{}, {}] has {}, which is not a probability from 0 to 1",
                                std::ssize(grid_.cells) / raster.columns,
                                std::ssize(grid_.cells) % raster.columns, value));
  }
}

bool NumberGrid::add(double value) {
  const bool blank = lacks_data(value, no_data_);
  if (is_raster()) {
    raster_.values.push_back(blank ? std::numeric_limits<double>::quiet_NaN() : value);
  } else if (blank || use_ == GridUse::walls) {
    grid_.cells.push_back(blank || value == 0 ? model::wall_cell : model::free_cell);
    if (!blank && value != 0) {
      least_ = std::min(least_, value);
      most_ = std::max(most_, value);
      all_whole_ = all_whole_ && value == std::floor(value);
    }
  } else if (value >= 0 && value <= 1) {
    grid_.cells.push_back(value == 0 ? model::free_cell : type_for_kill(value));
  } else {
    return false;
  }
  return true;
}

void NumberGrid::add(std::string_view entry, std::size_t line) {
  const std::optional<double> value = parse_entry(entry);
  if (!value) {
    context_.fail(line,
                  fmt::format("{} is not a number (a decimal from 1e-308 to 1e308), NA or empty",
                              quote(entry)));
  }
  if (holds_chances() && *value == 1 && entry.size() > 16 && entry.front() != '1') {
    context_.fail(line, fmt::format("{} has more than 15 digits, and would be taken as {}",
                                    quote(entry), use_ == GridUse::kills ? "certain death" : "1"));
  }
  if (!add(*value)) {
    context_.fail(line, fmt::format("{} is not a probability from 0 to 1 (with decimal commas, "
                                    "separate the columns by semicolons)",
                                    quote(entry)));
  }
}

model::CellType NumberGrid::type_for_kill(double kill) {
  constexpr unsigned bits = 17;
  seen_.resize(std::size_t{1} << bits);
  std::size_t slot = std::bit_cast<std::uint64_t>(kill) * 0x9E3779B97F4A7C15U >> (64 - bits);
  for (; seen_[slot] != 0; slot = (slot + 1) % seen_.size()) {
    if (grid_.kills[seen_[slot] - model::first_trap] == kill) return seen_[slot];
  }
  const auto type = model::first_trap + static_cast<model::CellType>(grid_.kills.size());
  // Once the table is half full, a new value is stored as often as it occurs.
  if (grid_.kills.size() < seen_.size() / 2) {
    seen_[slot] = type;
  } else if (grid_.kills.size() == grid_.kills.capacity()) {
    const auto cells = static_cast<std::size_t>(grid_.rows * grid_.columns);
    require_memory(static_cast<double>(12 * cells), {.memory_limit = context_.memory_limit},
                   context_.at(0, "the kill map"), "use a coarser one");
    grid_.kills.reserve(cells + 1);
  }
  grid_.kills.push_back(kill);
  return type;
}

Map NumberGrid::map() {
  if (least_ < most_ || (!all_whole_ && least_ == most_)) {
    const bool may_be_edges =
        all_whole_ ? grid_.columns == 2 || grid_.columns == 3 : grid_.columns == 3;
    context_.note(
        0,
        fmt::format("its values, from {} to {}, are dropped: in a map, 0 and no data are walls and "
                    "all else is free. {}",
                    least_, most_,
                    may_be_edges && !grid_.georeference
                        ? "If its rows are edges (from, to and a weight), give it as `edges` under "
                          "[chain]; resistances go under [landscape]"
                        : "Resistances go under [landscape], and chances of dying under kill_map"));
  }
  return std::make_shared<const model::Grid>(std::move(grid_));
}

Raster NumberGrid::raster() {
  raster_.name = context_.name;
  return std::make_shared<const model::RasterData>(std::move(raster_));
}

}  // namespace sojourn::input
