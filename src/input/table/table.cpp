#include "input/table/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"

namespace sojourn::input {
namespace {

bool is_marked(std::string_view text) { return text.starts_with('#') || text.starts_with('%'); }

/// Excel's way of naming the separator, or else the one that the lines show.
char separator_of(LineSource& lines, const FileContext& context) {
  const std::span<const Line> first = lines.first_lines();
  if (first.empty()) context.fail(0, "the file is empty");
  const std::string start = lower(trim(first[0].text.substr(0, 16)));
  if (!start.starts_with("sep=") || start.size() > 5)
    return find_separator(first, context.csv.decimal);
  for (Line line; line.number != first[0].number;) lines.next(line);
  return start.size() == 5 ? start[4] : '\t';
}

}  // namespace

std::size_t Row::used() const {
  return static_cast<std::size_t>(
      fields.rend() - std::find_if(fields.rbegin(), fields.rend(),
                                   [](const std::string& field) { return !field.empty(); }));
}

bool counts_from(std::span<const std::string> labels, double first, std::string_view prefix) {
  return !labels.empty() && std::ranges::all_of(labels, [&](std::string_view label) {
    return label.starts_with(prefix) && to_double(label.substr(prefix.size())) == first++;
  });
}

bool is_index(std::span<const std::string> labels) {
  return labels.size() > 1 && (counts_from(labels, 0) || counts_from(labels, 1));
}

bool are_placeholders(std::span<const std::string> labels) {
  return std::ranges::any_of(std::array{"V", "X", "Var", "Column", "Column ", "..."},
                             [&](const char* prefix) { return counts_from(labels, 1, prefix); });
}

bool are_distinct(std::span<const std::string> labels) {
  const std::set<std::string_view> seen(labels.begin(), labels.end());
  return seen.size() == labels.size() && !seen.contains("");
}

bool is_among(std::string_view heading, std::string_view words) {
  std::string plain = lower(heading);
  std::erase_if(plain,
                [](char c) { return std::string_view(" _.#:-").find(c) != std::string::npos; });
  return std::ranges::count(split(words, ' '), plain) > 0;
}

Table::Table(LineSource& lines, const TableKind& kind, const FileContext& context)
    : lines_(lines),
      kind_(kind),
      context_(context),
      split_(separator_of(lines, context)),
      numbers_(context, split_.separator()) {
  read_head();
  while (head_.size() > 1 && is_title()) {
    titles_.push_back(std::move(head_.front()));
    do head_.pop_front();
    while (head_.size() > 1 && head_.front().used() == 0);
    measure();
  }
  sort_out_comments();
  if (!header_) find_header();
  if (head_.empty()) context.fail(header_->line, "there are no rows below this header");
  measure();
  find_row_names();
  const auto gap = std::ranges::upper_bound(gaps_, head_.front().line);
  first_gap_ = gap == gaps_.end() ? 0 : *gap;
}

/// Sets fields_ to the next line that is not blank or plainly a comment.
bool Table::read_row() {
  for (Line line; lines_.next(line);) {
    const std::string_view bare = trim(text_ = line.text);
    line_ = line.number;
    if (is_marked(bare)) {
      if (last_row_ <= 20 && comments_.size() < 1000) comments_.emplace_back(bare.substr(0, 1000));
      if (bare.size() > 1 && !is_blank(bare[1]) && split_(bare, fields_)) return true;
      continue;
    }
    // A field in quotes may run on over lines.
    for (int more = 0; !split_(text_, fields_); text_ = joined_) {
      if (more == 0) joined_ = text_;
      if (++more > 100 || !lines_.next(line))
        context_.fail(line_, "a quote opens on this line, and is never closed");
      joined_.append(" ").append(line.text);
    }
    if (separator() == ' ' && fields_.size() > width_)  // a comment may end the line
      fields_.erase(std::find(fields_.begin() + 1, fields_.end(), "#"), fields_.end());
    if (fields_[0].empty() && !(kind_.keeps_empty_rows && (fields_.size() > 1 || !bare.empty())) &&
        std::ranges::all_of(fields_, &std::string_view::empty)) {
      if (open_gap_ == 0) open_gap_ = line_;
      continue;
    }
    if (open_gap_ > 0 && gaps_.size() < 100) gaps_.push_back(open_gap_);
    if (first_gap_ == 0) first_gap_ = open_gap_;
    open_gap_ = 0;
    last_row_ = line_;
    return true;
  }
  return false;
}

void Table::read_head() {
  for (std::size_t cells = 0; head_.size() < 1000 && (head_.size() < 20 || cells < 200'000);) {
    if ((is_whole_ = !read_row())) break;
    const std::string_view bare = trim(text_);
    const std::size_t second =
        bare.find(separator(), bare.starts_with('"') ? bare.find('"', 1) : 0);
    Row row{{fields_.begin(), fields_.end()},
            line_,
            {bare.starts_with('"'), trim(bare.substr(second + 1)).starts_with('"')}};
    cells += fields_.size();
    const bool is_error =
        is_spreadsheet_error(fields_[0]) ||
        (fields_.size() > 1 && separator() != ' ' && fields_[0].starts_with("####"));
    if (!is_marked(bare) || is_error) {
      head_.push_back(std::move(row));
    } else if (marked_.size() < 1000) {
      marked_.push_back(std::move(row));
    }
  }
  fields_.clear();  // their text may be gone
  if (head_.empty()) context_.fail(0, "there are no rows in it");
  measure();
}

void Table::measure() {
  std::map<std::size_t, std::size_t> counts;
  std::size_t size = 0;
  for (const Row& row : head_) {
    // A tie goes to the later row, as titles lie above.
    if (++counts[row.fields.size()] >= counts[size]) size = row.fields.size();
  }
  width_ = 1;
  for (const Row& row : head_) {
    if (row.fields.size() == size) width_ = std::max(width_, row.used());
  }
}

Texts Table::column(std::size_t number, std::size_t first_row) const {
  Texts fields;
  for (std::size_t row = first_row; row < head_.size(); ++row)
    fields.push_back(number < head_[row].fields.size() ? head_[row].fields[number] : "");
  return fields;
}

bool Table::holds_numbers(std::size_t number, std::size_t first_row) const {
  const Texts fields = column(number, first_row);
  return std::ranges::any_of(fields, is_number) && std::ranges::none_of(fields, is_word);
}

std::optional<std::size_t> Table::find_column(const std::string& name) const {
  for (std::size_t i = 0; header_ && i < std::min(width_, header_->fields.size()); ++i) {
    if (lower(header_->fields[i]) == lower(name)) return i;
  }
  for (std::size_t i = 0; i < width_; ++i) {
    if (name == std::to_string(i + 1)) return i;
  }
  return std::nullopt;
}

std::size_t Table::need_column(const std::string& name) const {
  if (const auto column = find_column(name)) return *column;
  context_.fail(head_[0].line,
                fmt::format("there is no column {}; give {}", quote(name), list_columns()));
}

std::optional<std::size_t> Table::column_among(std::string_view words) const {
  for (const std::string_view word : split(words, ' ')) {
    for (std::size_t i = 0; header_ && i < width_; ++i) {
      if (is_among(i < header_->fields.size() ? header_->fields[i] : "", word)) return i;
    }
  }
  return std::nullopt;
}

std::string Table::name_column(std::size_t number) const {
  const bool has_name =
      header_ && number < header_->fields.size() && !header_->fields[number].empty();
  return fmt::format("column {}{}", number + 1,
                     has_name ? " (" + quote(header_->fields[number]) + ")" : "");
}

std::string Table::list_columns() const {
  return fmt::format("a number from 1 to {}{}", width_,
                     header_ ? ", or one of: " + abridge(join(header_->fields, ", "), 200) : "");
}

/// Whether it has the shape of the rows from this one on, whatever its first field is.
bool Table::fits(const Row& row, std::size_t first_row) const {
  if (row.used() != width_) return false;
  for (std::size_t i = 1; i < width_; ++i) {
    if (is_word(row.fields[i]) && (!kind_.holds_words || holds_numbers(i, first_row))) return false;
  }
  return true;
}

bool Table::has_words_over_numbers(std::size_t row) const {
  const Texts& fields = head_[row].fields;
  if (std::ranges::any_of(fields, is_number)) return false;
  // R leaves out the heading of its row names.
  const std::size_t shift = fields.size() + 1 == width_ ? 1 : 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (is_word(fields[i]) && (!kind_.holds_words || holds_numbers(i + shift, row + 1)))
      return true;
  }
  return false;
}

/// For the first row.
bool Table::is_title() const {
  const Row& row = head_.front();
  const std::size_t used = row.used();
  if (!is_word(row.fields[0]) || kind_.knows_headings(row.fields)) return false;
  for (std::size_t later = 1; later + 1 < std::min<std::size_t>(head_.size(), 20); ++later) {
    const Texts& fields = head_[later].fields;
    const bool is_header = kind_.knows_headings(fields) ||
                           (head_[later].used() + 1 >= width_ && head_[later].used() <= width_ &&
                            has_words_over_numbers(later));
    if (is_header) return width_ == 1 || !fits(row, later + 1);
    if (fits(head_[later], later + 1)) break;
  }
  const bool heads_row_names = used + 1 == width_ && row.quoted[0] && head_[1].quoted[0];
  if (used == width_ || heads_row_names) return false;
  if (used == 1) return true;
  // Where blanks separate, an edge with a blank in a name has too many fields.
  if (separator() == ' ' && kind_.holds_words && is_number(row.fields.back()) &&
      !holds_numbers(0, 1))
    return false;
  const auto words = static_cast<std::size_t>(std::ranges::count_if(row.fields, is_word));
  if (used + 1 != width_) return 2 * words > used;
  return words == used && kind_.holds_words && separator() != ' ' &&
         std::ranges::any_of(row.fields, [](auto& field) { return field.find(' ') != field.npos; });
}

void Table::refuse_marked(std::string_view first_field, std::size_t line) const {
  context_.doubt(line,
                 fmt::format("{} may begin a comment or a row; put a blank after its {}, or put "
                             "it in quotes",
                             quote(first_field), first_field[0]));
}

/// NumPy and SNAP write the header as a comment.
void Table::sort_out_comments() {
  const bool needs_header = context_.csv.header != false && !has_words_over_numbers(0) &&
                            !kind_.knows_headings(head_.front().fields);
  for (const std::string& comment : comments_) {
    for (const char separator : {split_.separator(), ' '}) {
      FieldSplitter split(separator);
      Fields parts;
      split(trim(std::string_view(comment).substr(1)), parts);
      const Texts fields(parts.begin(), parts.end());
      if (needs_header && fields.size() <= width_ && fields.size() + 1 >= width_ &&
          kind_.knows_headings(fields))
        header_ = Row{fields, head_.front().line};
    }
  }
  for (Row& row : marked_) {
    if (kind_.knows_headings(row.fields) || width_ == 1) continue;
    if (fits(row, 0) && !row.fields[0].starts_with("##")) refuse_marked(row.fields[0], row.line);
    if (needs_header && !header_ && separator() != ' ' && row.used() == width_ &&
        row.line + 1 == head_.front().line) {
      row.fields[0].erase(0, 1);
      header_ = row;
    }
  }
}

bool Table::settle(Margin margin, std::string_view doubt, std::string_view key) const {
  if (margin == Margin::either)
    context_.doubt(head_.front().line,
                   fmt::format("{}; say which, with {} = true or false", doubt, key));
  return margin == Margin::labels;
}

void Table::find_header() {
  const Row& top = head_.front();
  // pandas and R leave the corner empty.
  const auto rest = std::span(top.fields).first(top.used()).subspan(top.used() > 0 ? 1 : 0);
  const bool has_corner = top.fields[0].empty() && head_.size() > 1 && counts_from(rest, 0) &&
                          top.used() == width_ && are_distinct(column(0, 1));
  const bool is_header = context_.csv.header
                             ? *context_.csv.header
                             : kind_.knows_headings(top.fields) || has_words_over_numbers(0) ||
                                   has_corner ||
                                   settle(kind_.first_row(*this),
                                          "this row may name the columns or be data", "header");
  if (!is_header) return;
  header_ = top;
  head_.pop_front();
  // A row of units may follow.
  const auto is_unit = [](const std::string& field) {
    return is_among(field, " step steps count counts %") ||
           (is_word(field) && field.starts_with('['));
  };
  if (head_.size() > 1 && head_[0].used() > 0 && std::ranges::all_of(head_[0].fields, is_unit) &&
      has_words_over_numbers(0))
    head_.pop_front();
}

void Table::find_row_names() {
  // pandas leaves two corners empty over an index of pairs, which are the edges.
  if (header_ && header_->used() > 2 && header_->fields[0].empty() && header_->fields[1].empty() &&
      !context_.csv.row_names)
    return;
  const bool has_corner = header_ && header_->fields[0].empty() && width_ > 1;
  has_row_names_ = context_.csv.row_names
                       ? *context_.csv.row_names
                       : has_corner || (width_ > 1 && settle(kind_.first_column(*this),
                                                             "the first column may name the rows "
                                                             "or be data",
                                                             "row_names"));
  if (has_row_names_ && header_ && !has_corner && header_->used() + 1 == width_)
    header_->fields.insert(header_->fields.begin(), "");
}

bool Table::next() {
  if (!head_.empty()) {
    replayed_ = std::move(head_.front());
    head_.pop_front();
    fields_.assign(replayed_.fields.begin(), replayed_.fields.end());
    line_ = replayed_.line;
    return true;
  }
  while (read_row()) {
    if (line_ == last_row_ || is_spreadsheet_error(fields_[0])) return true;
    if (fields_.size() == replayed_.fields.size() && fields_.size() > 1 &&
        is_word(fields_.back()) == is_word(replayed_.fields.back()))
      refuse_marked(fields_[0], line_);
  }
  numbers_.check();
  return false;
}

void Table::fail(std::string_view cause) const {
  if (std::ranges::any_of(fields_, [](auto field) {
        return is_number(field) && field.find_first_of(",.") != field.npos;
      }))
    numbers_.check();
  context_.fail(line_, cause);
}

}  // namespace sojourn::input
