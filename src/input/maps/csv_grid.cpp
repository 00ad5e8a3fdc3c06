// Grids of numbers in delimited text.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "input/maps/number_grid.hpp"
#include "input/table/table.hpp"

namespace sojourn::input {
namespace {

/// Whether they are numbers that go up or down evenly, as coordinates do, or the cells of a slope.
bool is_even(std::span<const std::string> fields) {
  if (fields.size() < 2) return false;
  const double step = rough_value(fields[1]) - rough_value(fields[0]);
  for (std::size_t i = 1; i < fields.size(); ++i) {
    if (!(std::abs((rough_value(fields[i]) - rough_value(fields[i - 1])) / step - 1) < 1e-3))
      return false;
  }
  return true;
}

/// Whether no value is above 1, outside so many rows and columns.
bool is_at_most_one(const Table& table, std::size_t rows, std::size_t columns) {
  for (std::size_t row = rows; row < table.head().size(); ++row) {
    const Texts& fields = table.head()[row].fields;
    for (std::size_t i = columns; i < fields.size(); ++i) {
      if (rough_value(fields[i]) > 1) return false;
    }
  }
  return true;
}

/// For a first row or column. `next` is the one after it, and `is_small` whether no value beyond it
/// is above 1.
Margin judge_counting(std::span<const std::string> line, std::span<const std::string> next,
                      bool is_small, const NumberGrid& grid) {
  const bool from_zero = counts_from(line, 0);
  if (!(from_zero || counts_from(line, 1)) || line.size() < 2) return Margin::data;
  if (from_zero && grid.use() == GridUse::resistances) return Margin::labels;  // none is 0
  if (line.size() == 2 && from_zero) {
    const bool differs = line[1] == "1" && std::ranges::all_of(next, [](auto& field) {
                           return field.find('.') != field.npos;
                         });
    return differs ? Margin::either : Margin::data;
  }
  if (grid.holds_chances() || (is_small && from_zero && grid.use() == GridUse::walls))
    return Margin::labels;
  if (grid.use() == GridUse::resistances) is_small = false;
  return is_small || from_zero || (line.size() > 3 && !is_even(next)) ? Margin::either
                                                                      : Margin::data;
}

Margin judge_first_row(const Table& table, const NumberGrid& grid) {
  if (table.head().size() == 1) return Margin::data;
  const Row& row = table.head()[0];
  const auto top = std::span(row.fields).first(std::min(table.width(), row.fields.size()));
  const Texts side = table.column(0, 1);
  const Texts& second = table.head()[1].fields;
  // Coordinates may run along both margins, from a corner that is no number.
  if (!is_number(top[0]) && !is_spreadsheet_error(top[0]) && is_even(top.subspan(1)) &&
      (is_even(side) || std::ranges::all_of(side, is_word)))
    return is_word(top[0]) || grid.use() == GridUse::walls || !is_even(second) ? Margin::labels
                                                                               : Margin::either;
  const bool is_small = is_at_most_one(table, 1, 0);
  const Margin margin = judge_counting(top, second, is_small, grid);
  const bool stands_out = is_small ? top.size() > 2 && !is_at_most_one(table, 0, 0)
                                   : top.size() > 3 && !is_even(second) && !grid.holds_chances();
  return margin == Margin::data && is_even(top) && stands_out ? Margin::either : margin;
}

Margin judge_first_column(const Table& table, const NumberGrid& grid) {
  const Texts side = table.column(0);
  if (std::ranges::all_of(side, is_word)) return Margin::labels;
  if (const std::optional<Row>& header = table.header()) {
    if (header->used() + 1 == table.width() && header->quoted[0] && are_distinct(side))
      return Margin::labels;
    if (header->used() > 1 && is_number(header->fields[1]) && !is_number(header->fields[0]))
      return Margin::labels;
    if (is_even(side) &&
        is_among(header->fields[0], "id index row x y lat latitude northing unnamed0"))
      return Margin::labels;
  }
  const Row& row = table.head()[0];
  if (row.quoted[0] && !row.quoted[1] && counts_from(side, 1)) return Margin::labels;
  return side.size() < 3 ? Margin::data
                         : judge_counting(side, table.column(1), is_at_most_one(table, 0, 1), grid);
}

/// A GIS can export a raster as rows of x, y and the value, and a list of edges looks the same.
void refuse_lists(const Table& table, const NumberGrid& grid, const FileContext& context) {
  const std::size_t first = table.has_row_names() ? 1 : 0;
  if (table.width() != first + 3 || context.csv.header) return;
  const Texts xs = table.column(first);
  const Texts ys = table.column(first + 1);
  std::set<std::pair<std::string, std::string>> points;
  for (std::size_t i = 0; i < xs.size(); ++i) points.emplace(xs[i], ys[i]);
  const std::size_t lattice =
      std::set(xs.begin(), xs.end()).size() * std::set(ys.begin(), ys.end()).size();
  const auto names_axis = [&](std::size_t column) {
    return table.header() && column < table.header()->fields.size() &&
           is_among(table.header()->fields[column],
                    "x y lon long longitude lat latitude easting northing row col column from to "
                    "source target");
  };
  const bool is_named = names_axis(first) && names_axis(first + 1);
  const bool all_differ = points.size() == xs.size() && !is_at_most_one(table, 0, first);
  if (is_named || (all_differ && (points.size() >= 6
                                      ? lattice <= 2 * points.size() || grid.use() == GridUse::walls
                                      : points.size() >= 4 && grid.use() == GridUse::walls)))
    context.doubt(
        table.head()[0].line,
        fmt::format("this may be a table of points or of edges, and not a grid; gdal_translate "
                    "makes a GeoTIFF of x, y and a value, and edges go under [chain]. If it is "
                    "a grid, say header = {}",
                    table.header().has_value()));
}

/// "0110" may be a row of four cells or the number 110.
void refuse_bare_digits(const Table& table, const FileContext& context) {
  const Row& row = table.head()[0];
  if (row.fields.size() > 1 || row.fields[0].size() < 2 ||
      !std::ranges::all_of(row.fields[0], is_digit))
    return;
  context.fail(row.line,
               fmt::format(R"({} may be one number or a row of cells; separate the cells by )"
                           R"(commas, or give legend = {{ 0 = "wall", 1 = "free" }})",
                           quote(row.fields[0])));
}

/// Empty rows at the end, and an empty last column, may be cells without data or a spreadsheet's
/// padding. They are cells if they are part of a frame, or have names.
class CsvGrid {
 public:
  CsvGrid(Table& table, NumberGrid& grid, const FileContext& context)
      : table_(table), grid_(grid), context_(context), first_(table.has_row_names() ? 1 : 0) {
    const Texts side = table.column(first_);
    is_framed_ = table.head()[0].used() == 0 || std::ranges::all_of(side, &std::string::empty);
    const std::size_t size = table.head()[0].fields.size();
    const std::size_t named = table.header() ? table.header()->used() : 0;
    has_named_end_ = named == size;
    // A header without a name for the last column shows that it is padding.
    const bool was_dropped = context.is_stored() && !grid.is_raster() && !is_framed_;
    values_.resize((named >= table.width() ? std::min(named, size)
                    : was_dropped          ? table.width()
                                           : size) -
                   first_);
  }

  void read(std::uint64_t most_rows) {
    grid_.reserve(std::min(most_rows, limits::map_cells / std::max<std::size_t>(1, values_.size())),
                  values_.size());
    while (table_.next()) {
      if (std::ranges::all_of(table_.fields(), &std::string_view::empty)) {
        if (empty_rows_++ == 0) empty_line_ = table_.line();
        continue;
      }
      add_empty_rows();
      read_row();
    }
    if (rows_ == 0) context_.fail(0, "the map has no cells");
    if (values_.size() == 1 && table_.first_gap() > 0)
      context_.fail(table_.first_gap(),
                    "this empty line may be a wall or a gap; write NA, or remove it");
    const bool is_padded = !has_last_column_ && !has_named_end_ && values_.size() > 1;
    if (is_framed_ || (grid_.is_raster() && has_empty_cells_)) return add_empty_rows();
    // To a landscape, cells without data are like its edge. To a walk they are walls.
    if (!grid_.is_raster() && (empty_rows_ > 0 || is_padded))
      context_.doubt(
          empty_rows_ > 0 ? empty_line_ : table_.line(),
          fmt::format(
              "the empty last {} may be walls or no cells at all; fill it with NA, or remove it",
              empty_rows_ > 0 ? "row" : "column"));
    if (is_padded && grid_.is_raster()) grid_.drop_last_column();
  }

 private:
  void add_empty_rows() {
    std::ranges::fill(values_.begin(), empty_rows_ > 0 ? values_.end() : values_.begin(), NAN);
    for (; empty_rows_ > 0; --empty_rows_) add_row();
  }

  void add_row() {
    context_.check_size(table_.line(), ++rows_, values_.size());
    grid_.add_row(values_, table_.line());
  }

  void read_row() {
    const Fields& fields = table_.fields();
    const std::size_t size = first_ + values_.size();
    if (fields.size() < size || table_.is_longer_than(size))
      table_.fail(fmt::format("the grid is ragged: this line has {}, but the first row has {}",
                              counted(fields.size(), "value"), size));
    // Only the size of a number hangs on its mark, and a chance is never as much as 1,000.
    const bool sizes_matter = grid_.use() != GridUse::walls && !grid_.holds_chances();
    for (std::size_t i = first_; i < size; ++i) {
      values_[i - first_] =
          grid_.value_of(sizes_matter ? table_.plain(fields[i]) : fields[i], table_.line());
      has_empty_cells_ = has_empty_cells_ || (fields[i].empty() && i + 1 < size);
    }
    has_last_column_ = has_last_column_ || !fields[size - 1].empty();
    add_row();
  }

  Table& table_;
  NumberGrid& grid_;
  const FileContext& context_;
  std::size_t first_;
  std::vector<double> values_;
  std::uint64_t rows_ = 0;
  bool is_framed_ = false;
  bool has_named_end_ = false;
  bool has_last_column_ = false;
  bool has_empty_cells_ = false;
  std::uint64_t empty_rows_ = 0;
  std::size_t empty_line_ = 0;
};

}  // namespace

void parse_csv_grid(std::string_view text, NumberGrid& grid, const FileContext& context) {
  LineSource lines = LineSource::of(text);
  const TableKind kind{
      .keeps_empty_rows = true,
      .first_row = [&](const Table& table) { return judge_first_row(table, grid); },
      .first_column = [&](const Table& table) { return judge_first_column(table, grid); }};
  Table table(lines, kind, context);
  refuse_lists(table, grid, context);
  if (grid.use() == GridUse::walls) refuse_bare_digits(table, context);
  const std::size_t rows = std::min<std::size_t>(
      static_cast<std::size_t>(std::ranges::count(text, '\n')), text.size() / table.width());
  CsvGrid(table, grid, context).read(rows + 1);
}

}  // namespace sojourn::input
