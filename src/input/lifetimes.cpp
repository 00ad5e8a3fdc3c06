#include "input/lifetimes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "input/csv_reader.hpp"
#include "input/files.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::input {
namespace {

using Fields = std::vector<std::string_view>;
constexpr double forever = std::numeric_limits<double>::infinity();

/// Unlike a grid's entry, it is no truth value and no percentage.
std::optional<double> parse_number(std::string_view field) {
  if (!field.empty() && !is_digit(field.back()) &&
      (field.back() == '%' || lower(field) == "true" || lower(field) == "false"))
    return std::nullopt;
  return parse_entry(field);
}

std::optional<double> parse_lifetime(std::string_view field) {
  const auto value = parse_number(field);
  return value ? value : lower(field) == "alive" ? std::optional(forever) : std::nullopt;
}

bool is_one_of(std::string_view field, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), lower(field)) != names.end();
}

bool names_lifetimes(std::string_view field) {
  return is_one_of(field, {"lifetime", "lifetimes", "t"});
}

bool is_whole_up_to(double value, double most) {
  return value >= 0 && value <= most && value == std::floor(value);
}

std::uint64_t censored(double lifetime, std::uint64_t horizon) {
  return static_cast<std::uint64_t>(std::min(lifetime, static_cast<double>(horizon + 1)));
}

constexpr std::string_view no_count = "is not a count: a whole number from 0, and 1e15 in all";

/// What the first rows hold in one column.
struct ColumnSample {
  std::vector<double> values;

  [[nodiscard]] bool counts_up() const {
    return values.size() > 1 && values[0] <= 1 &&
           std::ranges::adjacent_find(values, [](double a, double b) { return b != a + 1; }) ==
               values.end();
  }
  [[nodiscard]] bool is_whole() const {
    return std::ranges::all_of(
        values, [](double value) { return value >= 0 && value == std::floor(value); });
  }
  [[nodiscard]] bool is_distinct() const {
    return std::set(values.begin(), values.end()).size() == values.size();
  }
};

class Reader {
 public:
  Reader(const LifetimeFile& file, const LifetimeSink& sink)
      : file_(file),
        sink_(sink),
        context_{.notify = file.notify,
                 .name = printable(file.path.string()),
                 .csv = {.decimal = file.decimal}} {}

  void take(std::string_view text) {
    if (width_ > 0) return rows_.take(text, next_line_, [&](Line row) { read_row(row); });
    std::deque<std::string> texts;
    std::vector<Line> rows;
    rows_.take(text, next_line_, [&](Line row) {
      rows.push_back({texts.emplace_back(row.text), row.number});
    });
    for (std::size_t next = lay_out(rows); next < rows.size(); ++next) read_row(rows[next]);
  }

  void finish() const {
    rows_.finish(context_);
    if (marks_) marks_->check();
    if (walkers_ == 0) context_.fail(0, "there are no lifetimes in it");
  }

 private:
  [[noreturn]] void fail(std::size_t line, std::string_view cause) const {
    if (marks_) marks_->check();
    context_.fail(line, cause);
  }

  /// False for a comment, or a line with nothing in it.
  bool split_line(std::string_view line) {
    split_(line, fields_);
    return !fields_[0].starts_with("# ") && fields_[0] != "#" &&
           std::ranges::any_of(fields_, [](std::string_view field) { return !field.empty(); });
  }

  /// Finds the header and the columns, and returns the index of the first row.
  std::size_t lay_out(const std::vector<Line>& lines) {
    std::string sample;
    for (std::size_t i = 0; i < std::min<std::size_t>(lines.size(), 50); ++i)
      sample.append(lines[i].text.substr(0, 2000)) += '\n';
    const char separator = detect_separator(sample);
    split_ = FieldSplitter(separator);
    Fields header;
    std::optional<Line> heading;
    std::size_t first = 0;
    for (; first < lines.size(); ++first) {
      const std::string_view line = trim(lines[first].text);
      if (line.find_first_not_of(",;\t") == std::string_view::npos) continue;
      split_(line, fields_);
      const bool comment = begins_comment(fields_[0]);
      split_(comment ? line.substr(1) : lines[first].text, fields_);  // NumPy's header
      const bool named = heading && std::ranges::any_of(header, names_lifetimes);
      if (!comment && (named || !std::ranges::any_of(fields_, names_lifetimes)) &&
          is_data(lines, first))
        break;
      if (named && !comment && fields_.size() == 1) break;  // a word in place of a lifetime
      if (const auto dropped = !named    ? heading
                               : comment ? std::nullopt
                                         : std::optional(lines[first]))
        context_.note(dropped->number,
                      fmt::format("{} is taken as a heading", quote(trim(dropped->text))));
      if (named) continue;  // such as a row of units
      header = fields_;
      heading = comment ? std::nullopt : std::optional(lines[first]);
    }
    if (first == lines.size()) return first;
    width_ = fields_.size();
    if (header.size() + 1 == width_ && width_ > 1 && !fields_.back().empty())
      header.insert(header.begin(), "");  // R's row names
    if (heading && (header.size() != width_ || !std::ranges::any_of(header, names_lifetimes)) &&
        !file_.column)
      context_.note(heading->number,
                    fmt::format("{} is taken as a heading", quote(trim(heading->text))));
    if (header.size() != width_) header.clear();
    choose_columns(header, std::span(lines).subspan(first));
    marks_.emplace(context_, separator);
    return first;
  }

  /// For the line that is in fields_.
  [[nodiscard]] bool is_data(const std::vector<Line>& lines, std::size_t index) const {
    // pandas heads an unnamed column with 0. A first line of 0 is that header unless 0 occurs
    // again.
    if (index == 0 &&
        (fields_ == Fields{"", "0"} || (trim(lines[0].text) == "0" && lines.size() > 1 &&
                                        std::ranges::count(lines, "0", &Line::text) == 1)))
      return false;
    const auto is_value = [](auto field) {
      return !std::isnan(parse_entry(field).value_or(NAN)) || lower(field) == "alive" ||
             is_spreadsheet_error(field);
    };
    return std::ranges::any_of(fields_, is_value) ||
           std::ranges::all_of(fields_, [](auto field) { return parse_entry(field).has_value(); });
  }

  [[nodiscard]] std::size_t column_given(const std::string& name, const Fields& header,
                                         std::size_t line) const {
    const auto found = std::ranges::find(header, lower(name), lower);
    if (found != header.end()) return static_cast<std::size_t>(found - header.begin());
    const double number = parse_entry(name).value_or(0);
    if (number >= 1 && number <= static_cast<double>(width_))
      return static_cast<std::size_t>(number) - 1;
    const std::vector<std::string> names(header.begin(), header.end());
    fail(line,
         fmt::format("there is no column {}; give a number from 1 to {}{}{}", quote(name), width_,
                     names.empty() ? "" : ", or one of: ", abridge(join(names, ", "), 200)));
  }

  ColumnSample sample_of(std::size_t column, std::span<const Line> rows) {
    ColumnSample sample;
    for (const Line& row : rows.first(std::min<std::size_t>(rows.size(), 10'000))) {
      if (split_line(row.text) && column < fields_.size())
        sample.values.push_back(parse_lifetime(fields_[column]).value_or(-1));
    }
    return sample;
  }

  void choose_columns(const Fields& header, std::span<const Line> rows) {
    const std::size_t line = rows.front().number;
    const std::size_t used = width_ - (width_ > 1 && fields_.back().empty() ? 1 : 0);
    const auto find = [&](auto test) {
      return static_cast<std::size_t>(std::ranges::find_if(header, test) - header.begin());
    };
    if (file_.counts) {
      if (lower(*file_.counts) != "none") counts_ = column_given(*file_.counts, header, line);
    } else if (const std::size_t found = find([](auto name) {
                 return is_one_of(name, {"count", "counts", "freq", "frequency", "n"});
               });
               found < header.size() && width_ > 1 &&
               !(lower(header[found]) == "n" && sample_of(found, rows).counts_up())) {
      counts_ = found;
    }
    if (file_.column) {
      column_ = column_given(*file_.column, header, line);
      if (counts_ == column_) counts_.reset();
    } else if (const std::size_t found = find(names_lifetimes); found < header.size()) {
      column_ = found;
    } else if (counts_ && used <= 3) {
      column_ = *counts_ > 0 ? *counts_ - 1 : 1;
    } else if (used == 2 && !header.empty() &&
               is_one_of(header[0], {"", "index", "id", "walker", "i"})) {
      column_ = 1;
    } else if (used == 2 && header.empty()) {
      tell_index_from_counts(rows, line);
    } else if (used > 1) {
      fail(line,
           fmt::format("there are {} columns, and none is named lifetime; choose one with --column",
                       used));
    }
    if (!counts_ && !file_.counts && !header.empty()) look_for_counts(header, rows);
    if (used > 1 && !(file_.column && file_.counts))
      context_.note(0,
                    fmt::format("the lifetimes are taken from column {}, and {}", column_ + 1,
                                counts_ ? fmt::format("their counts from column {}", *counts_ + 1)
                                        : "each row as one walker"));
  }

  /// Where no lifetime recurs, the rows may be groups of walkers.
  void look_for_counts(const Fields& header, std::span<const Line> rows) {
    const ColumnSample lifetimes = sample_of(column_, rows);
    if (lifetimes.values.size() < 2 || !lifetimes.is_distinct()) return;
    const auto size = static_cast<double>(lifetimes.values.size());
    const bool is_dense = size >= 3 && std::ranges::count_if(lifetimes.values, [&](double value) {
                                         return value > 2 * size;
                                       }) <= 1;
    for (std::size_t column = 0; column < header.size(); ++column) {
      const ColumnSample other = sample_of(column, rows);
      if (column == column_ || !other.is_whole() || other.counts_up() ||
          is_one_of(header[column], {"", "index", "id", "walker", "i", "seed"}))
        continue;
      // These are what pandas calls the size of a group.
      if (is_one_of(header[column], {"size", "0"}) && !counts_) {
        counts_ = column;
      } else if (is_dense) {
        fail(rows.front().number,
             fmt::format("no lifetime recurs, so the column {} may count the walkers that had "
                         "each; say which does, with --counts NAME or --counts none",
                         quote(header[column])));
      }
    }
  }

  /// Two bare columns are an index and lifetimes, or lifetimes and counts.
  void tell_index_from_counts(std::span<const Line> rows, std::size_t line) {
    const auto horizon = static_cast<double>(file_.horizon);
    bool counts_up = true;
    double last = -1;
    double largest = 0;
    double beyond = 0;
    for (const Line& row : rows) {
      if (!split_line(row.text) || fields_.size() < 2) continue;
      const double value = parse_lifetime(fields_[0]).value_or(NAN);
      counts_up = counts_up && (last < 0 ? value <= 1 : value == last + 1);
      last = value;
      beyond += value > horizon ? 1 : 0;
      largest = std::max(largest, parse_lifetime(fields_[1]).value_or(0));
    }
    if (file_.counts || (counts_up && (beyond > 1 || largest == forever))) {
      column_ = 1;
    } else if (largest > 0 && (!counts_up || largest > horizon + 1)) {
      counts_ = 1;
    } else {
      fail(line,
           "these two columns may be an index and lifetimes, or lifetimes and counts; say which, "
           "with --counts 2 or --counts none");
    }
  }

  void read_row(Line row) {
    const std::size_t line = row.number;
    if (!split_line(row.text)) {
      if (empty_line_ == 0 && fields_[0].empty()) empty_line_ = line;
      return;
    }
    if (empty_line_ > 0 && !std::exchange(noted_empty_, true))
      context_.note(empty_line_,
                    "empty rows, such as this, are left out; a survivor needs a value too");
    if (fields_.size() != width_) {
      fail(line, fmt::format("this line has {}, but the first row has {}",
                             counted(fields_.size(), "value"), width_));
    }
    const double lifetime = parse_lifetime(marks_->read(fields_[column_], line)).value_or(NAN);
    if (!is_whole_up_to(lifetime, forever)) {
      fail(line, fmt::format("{} is not a lifetime: a whole number, inf or alive",
                             quote(fields_[column_])));
    }
    std::optional<std::uint64_t> count;
    if (counts_) {
      const double value = parse_number(marks_->read(fields_[*counts_], line)).value_or(NAN);
      if (!is_whole_up_to(value, static_cast<double>(limits::walkers - walkers_)))
        fail(line, fmt::format("{} {}", quote(fields_[*counts_]), no_count));
      count = static_cast<std::uint64_t>(value);
    }
    walkers_ += count.value_or(1);
    sink_(censored(lifetime, file_.horizon), count);
  }

  const LifetimeFile& file_;
  const LifetimeSink& sink_;
  FileContext context_;
  RowJoiner rows_;
  std::optional<ThousandsMarks> marks_;
  FieldSplitter split_;
  Fields fields_;
  std::size_t width_ = 0;
  std::size_t column_ = 0;
  std::optional<std::size_t> counts_;
  std::size_t next_line_ = 1;
  std::size_t empty_line_ = 0;
  bool noted_empty_ = false;
  std::uint64_t walkers_ = 0;
};

}  // namespace

void read_lifetimes(const LifetimeFile& file, const LifetimeSink& sink) {
  Reader reader(file, sink);
  stream_text(file.path, [&](std::string_view lines) { reader.take(lines); });
  reader.finish();
}

void read_lifetimes(std::span<const double> lifetimes, std::span<const double> counts,
                    std::uint64_t horizon, const LifetimeSink& sink) {
  if (!counts.empty() && counts.size() != lifetimes.size())
    throw InputError(fmt::format("counts: {} for {}; give one for each",
                                 counted(counts.size(), "count"),
                                 counted(lifetimes.size(), "lifetime")));
  std::uint64_t walkers = 0;
  for (std::size_t i = 0; i < lifetimes.size(); ++i) {
    if (!is_whole_up_to(lifetimes[i], forever))
      throw InputError(
          fmt::format("lifetimes[{}]: {} is not a lifetime: a whole number, or inf for a survivor",
                      i, lifetimes[i]));
    if (!counts.empty() &&
        !is_whole_up_to(counts[i], static_cast<double>(limits::walkers - walkers)))
      throw InputError(fmt::format("counts[{}]: {} {}", i, counts[i], no_count));
    const auto count =
        counts.empty() ? std::nullopt : std::optional(static_cast<std::uint64_t>(counts[i]));
    walkers += count.value_or(1);
    sink(censored(lifetimes[i], horizon), count);
  }
  if (walkers == 0) throw InputError("lifetimes: there are none");
}

}  // namespace sojourn::input
