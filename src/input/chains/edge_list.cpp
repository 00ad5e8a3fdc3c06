// Tables of edges, as spreadsheets, R, pandas, NumPy, NetworkX, igraph, Gephi, KONECT and SNAP
// write them.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"
#include "input/chains/chain_file.hpp"
#include "input/chains/edge_columns.hpp"

namespace sojourn::input {
namespace {

/// Looks up the states of many edges together, so that their cache misses overlap.
class EdgeQueue {
 public:
  explicit EdgeQueue(ChainFile& file) : file_(file) {}

  /// A line other than 0 is kept for messages about the state `from`.
  void add(std::string_view from, std::string_view to, model::Weight weight,
           Orientation orientation, std::size_t line) {
    Waiting& edge = waiting_[count_];
    edge.same_source = from == last_source_;
    if (!edge.same_source) file_.builder.names().prepare(last_source_ = from, edge.from);
    file_.builder.names().prepare(to, edge.to);
    std::tie(edge.weight, edge.orientation, edge.line) = std::tie(weight, orientation, line);
    if (++count_ == waiting_.size()) flush();
  }

  void flush() {
    model::StateNames& names = file_.builder.names();
    const std::span edges(waiting_.data(), std::exchange(count_, 0));
    for (const Waiting& edge : edges) {
      if (!edge.same_source) names.prefetch(edge.from);
      names.prefetch(edge.to);
    }
    for (const Waiting& edge : edges) {
      if (!edge.same_source) source_ = names.intern(edge.from);
      file_.add_edge(source_, names.intern(edge.to), edge.weight, edge.orientation);
      if (edge.line > 0) file_.builder.mark_row(source_, edge.line);
    }
  }

 private:
  struct Waiting {
    model::StateNames::Key from;
    model::StateNames::Key to;
    model::Weight weight;
    Orientation orientation = Orientation::directed;
    std::size_t line = 0;
    /// If so, `from` is not set: it is that of the edge before.
    bool same_source = false;
  };

  ChainFile& file_;
  std::array<Waiting, 64> waiting_;
  std::size_t count_ = 0;
  std::string last_source_;
  std::uint32_t source_ = 0;
};

class EdgeList : ChainFile {
 public:
  EdgeList(LineSource& lines, const ChainKeys& given, const FileContext& file)
      : ChainFile(Shape::list, given, file), table_(lines, kind_, file) {}

  Edges read() {
    refuse_matrix();
    if (columns_.attributes) choose_attribute();
    const std::size_t heading_line =
        table_.header() ? table_.header()->line : table_.head()[0].line;
    const model::EdgeRules rules =
        keys.rules(values_under(columns_.heading, keys, context, heading_line));
    in_percent_ = rules.values == EdgeValues::percent;
    keeps_lines_ = rules.values != EdgeValues::weights;

    // Only the other rows can tell whether the first is an edge.
    const Row first = table_.head().front();
    table_.next();
    const bool is_open = !table_.header() && !context.csv.header;
    const model::Weight first_weight = check_row();
    const Orientation first_orientation = orientation();
    std::uint64_t others = 0;
    for (; table_.next(); ++others) {
      const model::Weight weight = check_row();
      queue_.add(table_.fields()[columns_.from], table_.fields()[columns_.to], weight,
                 orientation(), keeps_lines_ ? table_.line() : 0);
    }
    queue_.flush();
    if (!is_open || others == 0 || is_edge(first, others)) {
      queue_.add(first.fields[columns_.from], first.fields[columns_.to], first_weight,
                 first_orientation, first.line);
      queue_.flush();
    }
    refuse_dropped_states();
    return finish(rules);
  }

 private:
  void refuse_matrix() const {
    const Texts from = table_.column(columns_.from);
    const Texts to = table_.column(columns_.to);
    const auto is_share = [](const std::string& field) {
      return rough_value(field) > 0 && rough_value(field) < 1;
    };
    // A matrix has the same names above it as beside it.
    const Texts side = table_.column(0);
    const bool has_names_above =
        table_.header() &&
        std::ranges::count_if(table_.header()->fields, [&](const std::string& name) {
          return is_word(name) && std::ranges::count(side, name) == 1;
        }) > 1;
    const bool is_square =
        table_.head().size() + (table_.has_row_names() ? 1 : 0) == table_.width();
    const bool is_named = table_.header() && kind_.knows_headings(table_.header()->fields);
    if (!is_named && (has_names_above ||
                      ((std::ranges::any_of(from, is_share) || std::ranges::any_of(to, is_share)) &&
                       (is_square || !context.csv.header))))
      context.doubt(
          table_.head().front().line,
          "these may be the rows of a matrix, and not edges; give it as `matrix`, or name "
          "its columns from and to in a header");
  }

  /// Calls visit(name, value) for each attribute in {'weight': np.float64(2), 'kind': 'road'}.
  template <typename Visit>
  void for_each_attribute(std::string_view text, Visit visit) {
    if (!text.starts_with('{') || !text.ends_with('}'))
      table_.fail(
          fmt::format("expected the edge's attributes in braces, but found {}", quote(text)));
    for (const std::string_view part : split(text.substr(1, text.size() - 2), ',')) {
      const std::size_t colon = part.find("': ");
      if (colon == std::string_view::npos || !trim(part).starts_with('\'')) continue;
      std::string_view value = part.substr(colon + 3);
      if (value.ends_with(')') && value.starts_with("np."))
        value = value.substr(value.find('(') + 1, value.size() - value.find('(') - 2);
      if (value.size() > 1 && value[0] == '\'') value = value.substr(1, value.size() - 2);
      visit(part.substr(part.find('\'') + 1, colon - part.find('\'') - 1), value);
    }
  }

  void choose_attribute() {
    if (keys.weight_column) {
      if (lower(*keys.weight_column) != "none") columns_.heading = *keys.weight_column;
      return;
    }
    for (const std::string& text : table_.column(*columns_.attributes)) {
      if (text.starts_with('{'))
        for_each_attribute(text, [&](std::string_view name, std::string_view) {
          if (names_weights(name) && columns_.heading.empty()) columns_.heading = name;
        });
    }
  }

  model::Weight weight_in_attributes(std::string_view text) {
    std::optional<std::string_view> found;
    std::string_view other;
    for_each_attribute(text, [&](std::string_view name, std::string_view value) {
      if (name == columns_.heading) {
        found = value;
      } else if (!keys.weight_column &&
                 (names_weights(name) || (columns_.heading.empty() && is_number(value)))) {
        other = name;
      }
    });
    if (!other.empty())
      table_.fail(fmt::format(
          R"(the attribute {0} may or may not be the weight; say weight_column = {0} or "none")",
          quote(other)));
    if (found) return weight(*found, table_.line());
    // To NetworkX, an edge without a `weight` has 1.
    if (!columns_.heading.empty() && columns_.heading != "weight")
      table_.fail(fmt::format("this edge has no attribute {}", quote(columns_.heading)));
    return model::Weight::one();
  }

  /// Returns its weight.
  model::Weight check_row() {
    const Fields& fields = table_.fields();
    const auto has = [&](std::size_t column) {
      return column < fields.size() && !fields[column].empty();
    };
    if (table_.is_longer_than(columns_.count) || !has(columns_.from) || !has(columns_.to))
      table_.fail(fmt::format(
          "expected from, to and {} in all, but found {}; if this line is no edge, begin it with #",
          counted(columns_.count, "field"),
          quote(fmt::format("{}", fmt::join(fields, std::string(1, table_.separator()))))));
    for (const std::string_view state : {fields[columns_.from], fields[columns_.to]}) {
      const bool is_void = state[0] == '#'
                               ? is_spreadsheet_error(state)
                               : (state[0] == 'N' || state[0] == 'n') &&
                                     (state == "NA" || state == "NaN" || state == "nan");
      if (is_void && !keys.distinct_names)
        table_.fail(fmt::format(
            "{} marks a missing value; if it is a state, say distinct_names = true", quote(state)));
    }
    if (columns_.attributes)
      return weight_in_attributes(has(*columns_.attributes) ? fields[*columns_.attributes] : "");
    if (!columns_.weight || (columns_.weight_is_optional && !has(*columns_.weight)))
      return model::Weight::one();
    if (!has(*columns_.weight)) table_.fail("this edge has no weight, though others do");
    std::string_view number = fields[*columns_.weight];
    if (in_percent_ && number.ends_with('%')) number = trim(number.substr(0, number.size() - 1));
    return weight(table_.plain(number), table_.line());
  }

  Orientation orientation() {
    if (!columns_.direction) return columns_.orientation;
    const std::size_t column = *columns_.direction;
    const std::string word = lower(column < table_.fields().size() ? table_.fields()[column] : "");
    if (word == "undirected" || word == "mutual" || word == "false" || word == "0")
      return Orientation::undirected;
    if (word != "directed" && word != "true" && word != "1" && !keys.orientation)
      table_.fail(fmt::format(
          "{} is neither directed nor undirected; mend it, or say directed = true or false",
          quote(word)));
    return Orientation::directed;
  }

  /// The first row may instead name the columns in words of its own, or state the sizes.
  bool is_edge(const Row& first, std::uint64_t others) {
    const std::string& from = first.fields[columns_.from];
    const std::string& to = first.fields[columns_.to];
    const model::StateNames& names = builder.names();
    const auto is_named = [&](const std::string& name) {
      return std::ranges::count(keys.named, name) > 0;
    };
    const double states = rough_value(from);
    const bool states_sizes =
        table_.comments().empty() && others > 2 &&
        rough_value(first.fields[first.used() - 1]) == static_cast<double>(others) &&
        states >= names.size() && (first.used() == 2 || from == to);
    const bool may_be_header = is_word(from) && is_word(to) && !columns_.weight &&
                               !columns_.attributes && !names.find(from) && !names.find(to) &&
                               !is_named(from) && !is_named(to);
    // If no walker can get to it, it makes no difference.
    if (states_sizes || (may_be_header && !keys.names_start))
      context.doubt(
          first.line,
          fmt::format("this row may {} or be an edge; say which, with header = true or false",
                      states_sizes ? "state the sizes" : "name the columns"));
    return !may_be_header || !keys.names_start;
  }

  void refuse_dropped_states() {
    const auto is_state = [&](const Row& row, std::size_t column) {
      return column < row.fields.size() && builder.names().find(row.fields[column]);
    };
    if (const auto& header = table_.header(); header && !context.csv.header) {
      const bool is_known = names_both_ends(header->fields);
      const bool from = is_state(*header, columns_.from) && is_word(header->fields[columns_.from]);
      const bool to = is_state(*header, columns_.to) && is_word(header->fields[columns_.to]);
      if (is_known ? from && to && !columns_.weight : from || to)
        context.fail(header->line,
                     "this row looks like a header, but it names states too; say which it is, with "
                     "header = true or false");
    }
    for (const Row& title : table_.titles()) {
      if (!table_.header() && (is_state(title, 0) || is_state(title, title.used() - 1)))
        context.fail(title.line,
                     "this line names a state, but is no edge; if it is a title, begin it with #");
    }
  }

  const TableKind kind_ = EdgeLayout::kind(keys);
  Table table_;
  EdgeLayout columns_{table_, keys, context};
  EdgeQueue queue_{*this};
  bool in_percent_ = false;
  bool keeps_lines_ = false;
};

}  // namespace

Edges read_edge_list(LineSource& lines, const ChainKeys& keys, const FileContext& context) {
  return EdgeList(lines, keys, context).read();
}

}  // namespace sojourn::input
