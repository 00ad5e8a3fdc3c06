// Networks that are no tables: Pajek's format, and NetworkX's adjacency lists.
#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "input/chains/chain_file.hpp"
#include "input/table/table.hpp"

namespace sojourn::input {
namespace {

/// "*Vertices n" and their labels, then sections of arcs, which are directed, and of edges, which
/// are not.
class Pajek : ChainFile {
 public:
  Pajek(const ChainKeys& given, const FileContext& file) : ChainFile(Shape::list, given, file) {}

  Edges read(LineSource& lines) {
    FieldSplitter split;
    for (Line line; lines.next(line);) {
      line_ = line.number;
      const std::string_view text = trim(line.text);
      if (text.empty() || text.starts_with('%')) continue;
      if (!split(text, words_))
        context.fail(line_, "a quote opens on this line, and is never closed");
      text.starts_with('*')     ? begin_section()
      : section_ == "*vertices" ? read_vertex()
                                : read_edges();
    }
    if (states_.empty()) context.fail(0, "it has no *Arcs or *Edges");
    return finish(keys.rules(EdgeValues::weights));
  }

 private:
  void begin_section() {
    section_ = lower(words_[0]);
    matrix_cells_ = 0;
    if (section_ == "*network" && labels_.empty()) return;
    if (section_ == "*vertices" && labels_.empty()) {
      const std::uint64_t count =
          index(words_.size() > 1 ? words_[1] : "", "the number of vertices", 1, any_count, line_);
      number_states(4 * std::min(count, any_count / 4), line_);  // only to check for room
      builder.names() = model::StateNames();
      for (std::uint64_t vertex = 1; vertex <= count; ++vertex)
        labels_.push_back(std::to_string(vertex));
      return;
    }
    if (!is_among(section_, "*arcs *edges *arcslist *edgeslist *matrix") || labels_.empty())
      context.fail(line_,
                   fmt::format("{} is not read here; a network has *Vertices, and then *Arcs, "
                               "*Edges, their lists or a *Matrix",
                               quote(words_[0])));
    if (states_.empty()) name_states();
  }

  [[nodiscard]] std::size_t vertex(std::size_t word) const {
    return index(word < words_.size() ? words_[word] : "", "a vertex", 1, labels_.size(), line_) -
           1;
  }

  void read_vertex() {
    if (words_.size() > 1 && !words_[1].empty()) labels_[vertex(0)] = words_[1];
  }

  /// A vertex has a number and a label, and the config shows which of them it goes by.
  void name_states() {
    model::StateNames numbers(static_cast<std::uint32_t>(labels_.size()), 1);
    model::StateNames labels;
    for (const std::string& label : labels_) labels.intern(label);
    const auto all_in = [&](const model::StateNames& names) {
      return std::ranges::all_of(keys.named,
                                 [&](auto& name) { return names.find(name).has_value(); });
    };
    const auto means_one = [&](auto& name) { return labels.find(name) == numbers.find(name); };
    const bool labels_serve = labels.size() == labels_.size();
    if (!context.csv.row_names && labels_serve && all_in(labels) && all_in(numbers) &&
        !std::ranges::all_of(keys.named, means_one))
      context.fail(line_,
                   "the config's states may be the labels of these vertices or their numbers; say "
                   "row_names = true for labels, or false for numbers");
    const bool by_label =
        context.csv.row_names.value_or(labels_serve && (all_in(labels) || !all_in(numbers)));
    if (by_label && !labels_serve) context.fail(line_, "two vertices have the same label");
    for (std::uint32_t i = 0; i < labels_.size(); ++i)
      states_.push_back(builder.names().intern(by_label ? labels_[i] : numbers[i]));
  }

  void read_edges() {
    if (states_.empty()) context.fail(line_, "expected *Vertices");
    const Orientation orientation =
        section_.starts_with("*edges") ? Orientation::undirected : Orientation::directed;
    const auto add = [&](std::size_t from, std::size_t to, std::string_view number) {
      add_edge(states_[from], states_[to], weight(number, line_), orientation);
    };
    if (section_ == "*matrix") {
      for (const std::string_view entry : words_) {
        const std::size_t row = matrix_cells_ / states_.size();
        if (row == states_.size()) context.fail(line_, "the matrix has too many entries");
        if (entry != "0") add(row, matrix_cells_ % states_.size(), entry);
        ++matrix_cells_;
      }
    } else if (section_.ends_with("list")) {
      for (std::size_t i = 1; i < words_.size(); ++i) add(vertex(0), vertex(i), "1");
    } else {
      // What follows the weight says how to draw the edge, in pairs of a name and a value.
      const bool is_weighted = words_.size() == 3 || (words_.size() > 3 && !is_word(words_[2]));
      add(vertex(0), vertex(1), is_weighted ? words_[2] : "1");
    }
  }

  Fields words_;
  std::size_t line_ = 0;
  std::string section_;
  Texts labels_;
  std::vector<std::uint32_t> states_;
  std::size_t matrix_cells_ = 0;
};

}  // namespace

bool is_pajek(std::span<const Line> first) {
  const auto line = std::ranges::find_if(first, [](Line one) { return trim(one.text)[0] != '%'; });
  return line != first.end() && is_among(words_of(line->text)[0], "*network *vertices");
}

Edges read_pajek(LineSource& lines, const ChainKeys& keys, const FileContext& context) {
  if (keys.is_matrix) context.fail(0, "this is a Pajek network; give it as `edges`");
  return Pajek(keys, context).read(lines);
}

bool is_adjacency_list(std::span<const Line> first) {
  return first.size() > 1 && first[0].text.starts_with('#') && first[1].text.starts_with("# GMT ");
}

Edges read_adjacency_list(LineSource& lines, const ChainKeys& keys, const FileContext& context) {
  ChainFile file(ChainFile::Shape::list, keys, context);
  FieldSplitter split(find_separator(lines.first_lines(), {}));
  Fields names;
  for (Line line; lines.next(line);) {
    if (trim(line.text).empty() || line.text.starts_with('#')) continue;
    if (!split(line.text, names) || names.back().starts_with('{') ||
        std::ranges::count(names, "") > 0)
      context.fail(line.number,
                   "expected a node and its neighbours; write the graph with write_edgelist");
    const std::uint32_t from = file.builder.names().intern(names[0]);
    for (const std::string_view to : std::span(names).subspan(1))
      file.builder.add(from, file.builder.names().intern(to), model::Weight::one());
  }
  if (file.builder.names().size() == 0) context.fail(0, "there are no nodes in it");
  return file.finish(keys.rules(EdgeValues::weights));
}

}  // namespace sojourn::input
