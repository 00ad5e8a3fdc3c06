#include "input/maps/number_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/huge_pages.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "input/table/fields.hpp"

namespace sojourn::input {

void NumberGrid::reserve(std::uint64_t rows, std::uint64_t columns) {
  context_.check_size(0, rows, columns);
  cells_ = rows * columns;
  if (!is_raster()) return;
  require_memory(static_cast<double>(cells_ * sizeof(double)),
                 {.memory_limit = context_.memory_limit}, context_.at(0, "the raster"),
                 "use a coarser one");
  values_.reserve(cells_);
  advise_huge_pages(values_.data(), cells_ * sizeof(double));
}

double NumberGrid::value_of(std::string_view field, std::size_t line) const {
  const double value = rough_value(field);
  if (value == 1 && holds_chances() && field.size() > 16 && field.front() != '1')
    context_.fail(line, fmt::format("{} has more than 15 digits, and would be taken as {}",
                                    quote(field), use_ == GridUse::kills ? "certain death" : "1"));
  if (!std::isnan(value) || is_missing(field)) return value;
  if (const std::string word = lower(field); word == "true" || word == "false")
    return word == "true" ? 1 : 0;
  // Rounded to 15 digits, the lowest double lies beyond itself.
  if (field.starts_with("-1.797693") && field.ends_with("308")) return NAN;
  context_.fail(line,
                fmt::format("{} is not a number (a decimal from 1e-308 to 1e308), NA or empty",
                            quote(field)));
}

void NumberGrid::add_row(std::span<const double> values, std::size_t line) {
  footprint_.columns = std::ssize(values);
  if (is_raster()) {
    const auto added = values_.insert(values_.end(), values.begin(), values.end());
    std::transform(added, values_.end(), added, model::without_mark);
  } else {
    for (const double value : values)
      grid_.cells.push_back(type_of(model::without_mark(value), line));
  }
  ++footprint_.rows;
}

void NumberGrid::drop_last_column() {
  const auto width = static_cast<std::size_t>(footprint_.columns--);
  std::erase_if(values_,
                [&, cell = std::size_t{0}](double) mutable { return ++cell % width == 0; });
}

model::CellType NumberGrid::type_of(double value, std::size_t line) {
  if (std::isnan(value)) return model::wall_cell;
  if (value == 0) return use_ == GridUse::walls ? model::wall_cell : model::free_cell;
  if (value < 0 || (use_ == GridUse::kills && value > 1))
    context_.fail(line,
                  fmt::format("the cell [{}, {}] has {}, which is {}", footprint_.rows,
                              std::ssize(grid_.cells) % footprint_.columns, value,
                              use_ == GridUse::kills
                                  ? "not a probability from 0 to 1"
                                  : "negative, and may mean no data; a wall is 0, NA or -9999"));
  if (use_ == GridUse::kills) return type_for_kill(value);
  least_ = std::min(least_, value);
  most_ = std::max(most_, value);
  return model::free_cell;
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
    require_memory(static_cast<double>(12 * cells_), {.memory_limit = context_.memory_limit},
                   context_.at(0, "the kill map"), "use a coarser one");
    grid_.kills.reserve(cells_ + 1);
  }
  grid_.kills.push_back(kill);
  return type;
}

Map NumberGrid::map() {
  if (least_ < most_)
    context_.note(0,
                  fmt::format("as a map, it has walls where it has 0 or no data; its other values, "
                              "from {} to {}, are all free cells. Resistances go under [landscape]",
                              least_, most_));
  static_cast<model::Footprint&>(grid_) = std::move(footprint_);
  return std::make_shared<const model::Grid>(std::move(grid_));
}

Raster NumberGrid::raster() {
  return std::make_shared<const model::RasterData>(
      model::RasterData{std::move(footprint_), std::move(values_)});
}

}  // namespace sojourn::input
