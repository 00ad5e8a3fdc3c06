// Lines of from, to and perhaps a weight, as spreadsheets, R, pandas, NumPy and NetworkX write
// them.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "input/chains/reader.hpp"
#include "input/csv_reader.hpp"
#include "input/files.hpp"

namespace sojourn::input {
namespace {

constexpr std::size_t none = std::string_view::npos;

/// The first column whose heading is one of `words`, or none.
std::size_t column_named(const Fields& header, std::string_view words) {
  const Fields known = split(words, ' ');
  for (std::size_t column = 0; column < header.size(); ++column) {
    std::string name = lower(header[column]);
    std::erase_if(name, [](char c) { return c == ' ' || c == '_' || c == '.' || c == '#'; });
    if (std::ranges::find(known, name) != known.end()) return column;
  }
  return none;
}

struct Pending {
  model::StateNames::Key from;
  model::StateNames::Key to;
  model::Weight weight;
  /// If so, `from` is not set: it is that of the edge before.
  bool same_source = false;
};

class EdgeList final : public EdgeReader {
 public:
  EdgeList(std::span<const Line> sample, const FileContext& context)
      : EdgeReader(context), separator_(find_separator(sample)), split_(separator_) {
    if (context.csv.row_names == true) skip_row_names();
    // The last lines of the sample are surely edges.
    std::size_t rows = 0;
    for (auto line = sample.rbegin();
         line != sample.rend() && rows < std::max<std::size_t>(1, sample.size() / 2); ++line) {
      if (is_comment(trim(line->text)) || !split_line(*line)) continue;
      ++rows;
      width_ = std::max(width_, fields_.size());
      names_are_numbers_ = names_are_numbers_ && fields_.size() > 1 && is_number(fields_[0]) &&
                           is_number(fields_[1]);
      names_are_words_ = names_are_words_ && fields_.size() > 1 && !is_number(fields_[0]) &&
                         !is_number(fields_[1]);
    }
  }

  void read(Line line) override {
    if (edges_ > 0 && read_plain(line)) return;
    if (is_comment(trim(line.text))) {
      if (split_line(line) && fields_.size() > 1 && is_spreadsheet_error(fields_[0]))
        context().fail(line.number,
                       fmt::format("{} is a spreadsheet's error, not a state", quote(fields_[0])));
      return read_comment(line);
    }
    if (!split_line(line) || (edges_ == 0 && is_heading(line))) return;
    if (fields_.size() <= std::max(from_, to_) || fields_.size() > columns_ ||
        fields_[from_].empty() || fields_[to_].empty()) {
      context().fail(
          line.number,
          fmt::format("expected {}, but found {}{}",
                      header_line_ > 0 && columns_ > 3 ? "a value under each heading"
                                                       : "from, to and perhaps a weight",
                      quote(trim(line.text)),
                      fields_.size() > columns_ ? "; name the columns from, to and weight in a "
                                                  "header, or give a matrix as `matrix`"
                                                : ""));
    }
    const bool weighted = weight_ < fields_.size();
    if (edges_++ == 0) {
      first_weighted_ = weighted;
      first_line_ = line.number;
    }
    if (weighted != first_weighted_) {
      // Where commas or the like separate, a short line has lost its last value.
      if (separator_ != ' ' && header_line_ > 0)
        context().fail(weighted ? first_line_ : line.number,
                       "this edge has no weight, though others do");
      if (!std::exchange(noted_mixed_, true))
        context().note(weighted ? first_line_ : line.number,
                       "edges without a weight, such as this, count as 1");
    }
    add(fields_[from_], fields_[to_],
        weighted ? read_weight(fields_[weight_], line.number) : model::Weight::one());
    if (edges_ == 1) add_pending();
  }

  void finish() override {
    add_pending();
    note_similar_names();
    if (edges_ == 0)
      context().fail(
          0, "there are no edges in it; each line should have from, to and perhaps a weight");
    const model::StateNames& names = builder().names();
    for (const auto& [line, from, to] : headings_) {
      if (names.find(from) && names.find(to)) {
        context().fail(
            line,
            fmt::format("this line looks like a heading, but {} and {} are states too; if it is an "
                        "edge, say header = false, and otherwise header = true",
                        quote(from), quote(to)));
      }
    }
    if (!context().csv.header && header_line_ == 0 && edges_ > 1 && !first_recurs_ &&
        !is_number(names[0]))
      context().note(first_line_,
                     "this line is taken as an edge; if it is a header, say header = true");
    marks_.check();
    for (std::uint32_t state = 0; state < std::min(names.size(), 100U); ++state) {
      if (!names[state].starts_with("0.") || !is_number(names[state])) continue;
      return context().note(
          0, fmt::format(
                 "{} is taken as the name of a state; if this is a matrix, give it as `matrix`",
                 quote(names[state])));
    }
  }

 private:
  struct Heading {
    std::size_t line;
    std::string from;
    std::string to;
  };

  /// Sets fields_, without the empty ones at the end. False if that leaves none.
  bool split_line(Line line) {
    // NetworkX ends a line with the edge's attributes: {'weight': 2}
    const std::size_t brace = trim_end(line.text).ends_with('}') ? line.text.find('{') : none;
    split_(line.text.substr(0, brace), fields_);
    while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
    constexpr std::string_view key = "'weight':";
    if (const std::size_t at = brace == none ? none : line.text.find(key, brace); at != none) {
      const std::string_view rest = line.text.substr(at + key.size());
      fields_.push_back(trim(rest.substr(0, rest.find_first_of(",}"))));
    }
    return !fields_.empty();
  }

  /// The usual line, in one pass: it is shaped like the first edge, with nothing to trim or
  /// unquote.
  bool read_plain(Line line) {
    if (from_ != 0 || to_ != 1 || (first_weighted_ && weight_ != 2) || line.text.ends_with('}'))
      return false;
    const char* at = line.text.begin();
    const char* const end = line.text.end();
    const auto take = [&](bool last) {
      const char* const first = at;
      while (at != end && static_cast<unsigned char>(*at) > '%' && *at != separator_) ++at;
      const std::string_view field(first, at);
      return (last ? at == end : at != end && *at++ == separator_) ? field : std::string_view();
    };
    const std::string_view from = take(false);
    const std::string_view to = take(!first_weighted_);
    const std::string_view weight = first_weighted_ ? take(true) : "1";
    if (from.empty() || to.empty() || weight.empty()) return false;
    ++edges_;
    add(from, to, read_weight(weight, line.number));
    return true;
  }

  void add(std::string_view from, std::string_view to, model::Weight weight) {
    Pending& edge = pending_[waiting_];
    edge.same_source = from == last_source_;
    if (!edge.same_source) builder().names().prepare(last_source_ = from, edge.from);
    builder().names().prepare(to, edge.to);
    edge.weight = weight;
    if (++waiting_ == pending_.size()) add_pending();
  }

  void add_pending() {
    model::StateNames& names = builder().names();
    const std::span edges(pending_.data(), std::exchange(waiting_, 0));
    for (const Pending& edge : edges) {
      if (!edge.same_source) names.prefetch(edge.from);
      names.prefetch(edge.to);
    }
    for (const Pending& edge : edges) {
      if (!edge.same_source) source_ = names.intern(edge.from);
      const std::uint32_t to = names.intern(edge.to);
      // The first edge's states have the numbers 0 and 1.
      first_recurs_ = first_recurs_ || (edges_ > 1 && (source_ < 2 || to < 2));
      builder().add(source_, to, edge.weight);
    }
  }

  /// A misspelt state is a state of its own, and as it cannot be left it would be an exit. Longer
  /// lists than these were not typed.
  void note_similar_names() {
    constexpr std::uint32_t most_typed = 10'000;
    const model::StateNames& names = builder().names();
    std::map<std::string, std::uint32_t> seen;
    for (std::uint32_t state = 0; names.size() <= most_typed && state < names.size(); ++state) {
      std::string name = fold_case(names[state]);
      name.erase(name.find_last_not_of(".,;: ") + 1);
      if (const auto [first, is_new] = seen.try_emplace(std::move(name), state); !is_new)
        return context().note(
            0, fmt::format("{} and {} are spelt differently, so they are taken as two states",
                           quote(names[first->second]), quote(names[state])));
    }
  }

  void read_comment(Line line) {
    const std::string_view text = trim(line.text);
    if (!split_line({text.substr(1), line.number})) return;
    if (edges_ == 0 && fields_.size() == width_ && adopt_header(line.number))
      return;  // as NumPy writes one
    const bool edge_like =
        !is_blank(text[1]) && fields_.size() == width_ &&
        (width_ < 3 ? separator_ != ' ' || is_number(fields_[0]) : is_number(fields_.back()));
    if (edge_like && !std::exchange(noted_comment_, true))
      context().note(
          line.number,
          fmt::format("lines that begin with {} are comments; put a state of such a name in quotes",
                      text[0]));
  }

  /// Takes the columns from fields_, if those name from and to.
  bool adopt_header(std::size_t line) {
    Fields header = fields_;
    if (header.size() + 1 == width_ && header.size() > 2)
      header.insert(header.begin(), "");  // R's row names
    const std::size_t from = column_named(
        header,
        "from source src origin fromstate fromnode fromnodeid sourcenode node1 state1 current");
    const std::size_t to = column_named(header,
                                        "to target dst dest destination tostate tonode tonodeid "
                                        "targetnode node2 state2 next nextstate");
    if (from == none || to == none) return false;
    std::vector<std::size_t> rest;
    for (std::size_t column = 0; column < header.size(); ++column) {
      if (column != from && column != to && !header[column].empty()) rest.push_back(column);
    }
    weight_ = column_named(
        header,
        "weight weights w probability prob p chance count counts rate freq frequency value");
    if (weight_ == none && rest.size() == 1 && rest[0] > std::max(from, to)) {
      if (is_number(header[rest[0]])) return false;
      weight_ = rest[0];
      context().note(line,
                     fmt::format("the column {} is taken as the weights", quote(header[weight_])));
    }
    if (weight_ == none && header.size() == 2 && width_ == 3) weight_ = 2;
    for (const std::size_t column : rest) {
      if (column != weight_)
        context().note(
            line,
            fmt::format("the column {} is left out{}", quote(header[column]),
                        weight_ == none ? "; a column of weights must be called weight" : ""));
    }
    from_ = from;
    to_ = to;
    columns_ = std::max<std::size_t>(header.size(), weight_ == none ? 0 : weight_ + 1);
    header_line_ = line;
    return true;
  }

  /// Whether fields_, above the first edge, are a title or a header. If so they are taken in.
  bool is_heading(Line line) {
    if (const std::optional<bool> header = context().csv.header) {
      if (!*header || header_line_ > 0) return false;
      adopt_header(line.number);
      header_line_ = line.number;
      return true;
    }
    if (adopt_header(line.number)) {
      if (weight_ == none)
        headings_.push_back({line.number, std::string(fields_[from_]), std::string(fields_[to_])});
      return true;
    }
    if (header_line_ > 0) return false;
    const bool indexed =
        fields_[0].empty() && fields_.size() > 2 && fields_.size() == width_;  // by pandas or R
    const bool numbered = fields_ == Fields{"0", "1", "2"} || fields_ == Fields{"0", "1"};
    const bool words = fields_.size() > 1 && !is_number(fields_[0]) && !is_number(fields_[1]);
    const bool heading =
        indexed || (numbered && names_are_words_) || (words && names_are_numbers_) ||
        (fields_.size() == 1 && !is_number(fields_[0])) ||
        (fields_.size() > 2 && !is_number(fields_.back()) && !is_number(fields_[0]));
    if (numbered && !heading && separator_ == ',' && fields_.size() == 3)
      context().note(line.number,
                     "this line is taken as an edge; if it numbers the columns, say header = true");
    if (!heading) return false;
    context().note(line.number, fmt::format("{} is taken as a heading", quote(trim(line.text))));
    if (indexed) {
      if (context().csv.row_names != false) skip_row_names();
      header_line_ = line.number;
    } else if (fields_.size() == 2 || fields_.size() == 3) {
      headings_.push_back({line.number, std::string(fields_[0]), std::string(fields_[1])});
    }
    return true;
  }

  void skip_row_names() { std::tie(from_, to_, weight_, columns_) = std::tuple(1U, 2U, 3U, 4U); }

  model::Weight read_weight(std::string_view field, std::size_t line) {
    return weight(marks_.read(field, line), line);
  }

  char separator_;
  FieldSplitter split_;
  Fields fields_;
  // Of the edges in the sample.
  std::size_t width_ = 0;
  bool names_are_numbers_ = true;
  bool names_are_words_ = true;

  std::size_t header_line_ = 0;
  std::size_t from_ = 0;
  std::size_t to_ = 1;
  std::size_t weight_ = 2;
  std::size_t columns_ = 3;
  std::vector<Heading> headings_;

  std::uint64_t edges_ = 0;
  /// Edges whose states are not looked up yet.
  std::array<Pending, 64> pending_;
  std::size_t waiting_ = 0;
  std::string last_source_;
  std::uint32_t source_ = 0;
  std::size_t first_line_ = 0;
  bool first_weighted_ = false;
  bool first_recurs_ = false;
  bool noted_mixed_ = false;
  bool noted_comment_ = false;
  ThousandsMarks marks_{context(), separator_};
};

}  // namespace

std::unique_ptr<EdgeReader> edge_list_reader(std::span<const Line> sample,
                                             const FileContext& context) {
  return std::make_unique<EdgeList>(sample, context);
}

}  // namespace sojourn::input
