// One chain, as each tool writes it and as people then change the file.

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "core/text.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace sojourn::test {
namespace {

/// In a row, | is the separator, and the arguments are from, to, the weight, the row's number from
/// 0 and from 1, and the weight as a float. In the head, {0} counts the states and {1} the edges.
struct Layout {
  std::string tool;
  char separator;
  std::string head;
  std::string row;
  bool takes_words = true;
  bool is_undirected = false;
  /// Whether its format is not a table, so that its separator and first line are fixed.
  bool is_fixed = false;
};

const std::vector<Layout> layouts{
    {"R write.csv", ',', "\"\"|\"from\"|\"to\"|\"weight\"\n", "\"{4}\"|\"{0}\"|\"{1}\"|{2}\n"},
    {"R write.table", ' ', "\"from\"|\"to\"|\"weight\"\n", "\"{4}\"|\"{0}\"|\"{1}\"|{2}\n"},
    {"R write.table of a matrix", ' ', "\"V1\"|\"V2\"|\"V3\"\n", "\"{4}\"|{0}|{1}|{2}\n", false},
    {"pandas", ',', "|source|target|weight\n", "{3}|{0}|{1}|{2}\n"},
    {"pandas without names", ',', "|0|1|2\n", "{3}|{0}|{1}|{2}\n"},
    {"NumPy", ' ', "", "{0}.000000000000000000e+00|{1}.000000000000000000e+00|{5:.18e}\n", false},
    {"NetworkX", ' ', "", "{0}|{1}|{{'weight': {2}}}\n"},
    {"NetworkX with more attributes", ' ', "", "{0}|{1}|{{'km': {4}, 'weight': {2}}}\n"},
    {"igraph ncol", ' ', "", "{0}|{1}|{2}\n"},
    {"Gephi", ',', "Source|Target|Type|Id|Label|timeset|Weight\n", "{0}|{1}|Undirected|{3}|||{2}\n",
     true, true},
    {"KONECT", ' ', "% sym posweighted\n% {1} {0} {0}\n", "{0}|{1}|{2}|17000000{3:02}\n", false,
     true},
    {"SNAP", '\t',
     "# Directed graph: g.txt\n# Nodes: {0} Edges: {1}\n# FromNodeId|ToNodeId|Weight\n",
     "{0}|{1}|{2}\n", false},
    {"Pajek", ' ', "*Vertices {0}\n*Arcs\n", "{0}|{1}|{2}\n", false, false, true},
    {"Pajek, undirected", ' ', "*Vertices {0}\n*Edges\n", "{0}|{1}|{2}\n", false, true, true},
    {"a spreadsheet", ',', "From|To|Count||\n", "{0}|{1}|{2}||\n"},
};

/// Every state leads on to the next, and the last is the exit.
struct Graph {
  Graph(std::mt19937_64& random, const Layout& layout) {
    const bool has_words = layout.takes_words && random() % 2 == 0;
    const std::array words{"ash", "Zürich", "elm", "café", "willow", "größe", "oak", "pine"};
    for (std::size_t count = 3 + random() % 6; states.size() < count;)
      states.push_back(has_words ? words.at(states.size()) : std::to_string(states.size() + 1));
    for (std::size_t from = 0; from + 1 < states.size(); ++from) {
      for (std::size_t to = layout.is_undirected ? from : 0; to < states.size(); ++to) {
        if (to == from + 1 || random() % 3 == 0)
          edges.push_back({states[from], states[to],
                           Rational(1 + static_cast<std::int64_t>(random() % 40), 1)});
      }
    }
    std::shuffle(edges.begin(), edges.end(), random);
  }

  [[nodiscard]] std::string as(const Layout& layout, char separator) const {
    std::string text = fmt::format(fmt::runtime(layout.head), states.size(), edges.size());
    for (std::size_t i = 0; i < edges.size(); ++i) {
      const std::string weight = edges[i].weight.to_string();
      text += fmt::format(fmt::runtime(layout.row), edges[i].from, edges[i].to, weight, i, i + 1,
                          std::stod(weight));
    }
    std::ranges::replace(text, '|', separator);
    return text;
  }

  [[nodiscard]] std::string mean_on(const Edges& table) const {
    const Chain chain(
        {.edges = table, .start = states.front(), .exits = {{{"e", {states.back()}}}}});
    return exact_lifetime(chain, {.rational = true, .decay = false}).moments->fraction->to_string();
  }

  std::vector<std::string> states;
  std::vector<Edge> edges;
};

/// In UTF-8 with a byte-order mark (0), Windows-1252 (1) or UTF-16 (2). The text is within Latin-1.
std::string encoded(const std::string& text, std::uint64_t encoding) {
  if (encoding == 0) return "\xEF\xBB\xBF" + text;
  std::string bytes = encoding == 2 ? "\xFF\xFE" : "";
  for (std::size_t i = 0; i < text.size(); ++i) {
    bytes += text[i] == '\xC3' ? static_cast<char>(text[++i] | 0x40) : text[i];
    if (encoding == 2) bytes += '\0';
  }
  return bytes;
}

std::string changed(std::string text, const Layout& layout, std::mt19937_64& random) {
  const std::array titles{"Moves between sites\n", "Survey 2024, site 7\n\n", "# by hand\n",
                          "\n\n"};
  if (!layout.is_fixed && random() % 2 == 0) text.insert(0, titles.at(random() % titles.size()));
  for (std::uint64_t blanks = random() % 3; blanks > 0; --blanks)
    text.insert(text.find('\n', random() % text.size()), "\n");
  if (random() % 2 == 0) text = fmt::format("{}", fmt::join(split(text, '\n'), "\r\n"));
  return random() % 2 == 0 ? encoded(text, random() % 3) : text;
}

}  // namespace

TEST_CASE("a chain in any tool's layout gives its own answer, or a refusal that names the cause") {
  const Folder folder;
  int refusals = 0;
  constexpr std::uint64_t seeds = 3000;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    std::mt19937_64 random(seed);
    const Layout& layout = layouts[seed % layouts.size()];
    const Graph graph(random, layout);
    const std::string truth = graph.mean_on(edges_from_list(
        graph.edges, layout.is_undirected ? Orientation::undirected : Orientation::directed));
    const auto read = [&](const std::string& bytes) {
      CAPTURE(seed, layout.tool, bytes);
      std::string found = truth;
      const std::string error =
          error_of([&] { found = graph.mean_on(read_edges(folder.write("f", bytes))); });
      REQUIRE(found == truth);
      return error;
    };
    const std::string plain = graph.as(layout, layout.separator);
    const std::string other =
        changed(graph.as(layout, layout.is_fixed ? ' ' : " \t,;"[random() % 4]), layout, random);
    CAPTURE(seed, layout.tool, plain, other);
    REQUIRE(read(plain) == "no error");
    if (const std::string error = read(other); error != "no error") {
      CAPTURE(error);
      ++refusals;
      REQUIRE(is_digit(error.at(error.find("/f:") + 3)));  // it names the line
    }
  }
  CHECK(refusals < static_cast<int>(seeds / 10));
}

}  // namespace sojourn::test
