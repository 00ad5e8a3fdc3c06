#include "input/chain_reader.hpp"

#include <fmt/format.h>

#include <set>

#include "core/resources.hpp"
#include "core/text.hpp"
#include "model/checks.hpp"

namespace sojourn::input {
namespace {

using Kind = Value::Kind;

std::string read_state(const Field& state) {
  if (state.is(Kind::list) || state.is(Kind::table) || trim(state.value().text).empty())
    state.reject(R"(a state, such as 7 or "worn")");
  std::string name(trim(state.value().text));
  if (state.is(Kind::number)) std::erase(name, '_');
  return state.is(Kind::number) && name.starts_with('+') ? name.substr(1) : name;
}

std::vector<std::string> read_states(const Field& states) {
  std::vector<std::string> names;
  for (const Field& state : states.list(R"(a list of states, such as [7, "worn"])"))
    names.push_back(read_state(state));
  return names;
}

std::vector<Rational> read_numbers(const Field& numbers, std::string_view wanted) {
  std::vector<Rational> result;
  for (const Field& number : numbers.list(wanted)) result.push_back(number.rational());
  return result;
}

std::vector<Edge> read_edge_list(const Field& edges) {
  constexpr std::string_view wanted =
      R"(a file's name, or a list such as [["a", "b", 2], ["b", "c"]])";
  std::vector<Edge> result;
  for (const Field& edge : edges.list(wanted)) {
    constexpr std::string_view wanted_edge = "an edge: [from, to] or [from, to, weight]";
    const std::vector<Field> parts = edge.list(wanted_edge);
    if (parts.size() != 2 && parts.size() != 3) edge.reject(wanted_edge);
    result.push_back({read_state(parts[0]), read_state(parts[1]),
                      parts.size() == 3 ? parts[2].rational() : Rational(1)});
  }
  return result;
}

std::vector<std::string> names_of(const std::vector<std::uint32_t>& states,
                                  const model::EdgeTable& table) {
  std::vector<std::string> names;
  names.reserve(states.size());
  for (const std::uint32_t state : states) names.push_back(table.names()[state]);
  return names;
}

std::vector<ChainExit> read_exits(const Field& exits, const Labels& labels,
                                  const model::EdgeTable& table, const Notify& notify) {
  if (!exits.is(Kind::table)) exits.reject(R"(a table such as { won = ["c"], lost = "a label" })");
  std::vector<ChainExit> result;
  std::set<std::uint32_t> taken;
  for (const Value& item : exits.value().items) {
    const Field entry(item, "exits." + item.key);
    const auto label = entry.is(Kind::text) ? labels.find(entry.text()) : labels.end();
    if (label != labels.end()) {
      // Labels often overlap, and a user cannot take one from another.
      std::vector<std::uint32_t> states = label->second;
      const std::size_t shared =
          std::erase_if(states, [&](std::uint32_t state) { return taken.contains(state); });
      if (shared > 0 && notify)
        notify(entry.message(
            fmt::format("{} of this label already {} to an exit; the first listed holds",
                        counted(shared, "state"), shared == 1 ? "belongs" : "belong")));
      if (label->second.empty() && notify) notify(entry.message("no state has this label"));
      result.push_back({item.key, names_of(states, table)});
    } else if (entry.is(Kind::text) && !table.names().find(entry.text())) {
      std::vector<std::string> known;
      for (const auto& [name, states] : labels) known.push_back(printable(name));
      entry.fail(fmt::format("{} is neither a label nor a state. {}", quote(entry.text()),
                             known.empty() ? "Labels come from a file, named by `labels`"
                                           : suggest(entry.text(), known)));
    } else {
      result.push_back(
          {item.key, entry.is(Kind::list) ? read_states(entry) : std::vector{read_state(entry)}});
    }
    for (const std::string& name : result.back().states)
      taken.insert(table.names().find(name).value_or(table.size()));
  }
  return result;
}

decltype(ChainSpec::start) read_start(const Field& start, const model::EdgeTable& table) {
  if (start.is(Kind::table)) {
    start.check_keys({"states", "weights"}, "");
    constexpr std::string_view wanted = "a weight for each state, such as [1, 3]";
    StartStates result{read_states(start["states"])};
    if (start.has("weights") && (result.weights = read_numbers(start["weights"], wanted)).empty())
      start["weights"].reject(wanted);
    return result;
  }
  // A flag with a digit in it is read as a list.
  if (start.is(Kind::list) && start.value().items.size() != 1)
    start.reject(R"(a state, "uniform" or { states = [...], weights = [...] })");
  std::string name = read_state(start.is(Kind::list) ? start.list("").front() : start);
  if (lower(name) != "uniform") return name;
  if (table.names().find(name))
    start.fail(
        R"(this may be the state of that name or a uniform start; for the state, write { states = ["uniform"] })");
  return Uniform{};
}

}  // namespace

Edges ChainReader::read_edges(const Settings& settings) {
  const auto list = settings.get("edges");
  const auto matrix = settings.get("matrix");
  const auto directed = settings.get("directed");
  const auto remainder = settings.get("remainder");
  if (list && matrix) matrix->fail("edges is given too; give one of the two");
  if (!list && !matrix)
    settings.fail(
        R"(the chain is needed: give edges or matrix, as in edges = "edges.csv" under [chain] or --edges edges.csv)");
  if (matrix && directed)
    directed->fail("this key is for edges; a matrix has an entry for each direction");
  if (list && remainder)
    remainder->fail(
        "this key is for a matrix; the weights of edges are divided by their sum, so they leave "
        "none");
  FileContext context = files_.context();
  const Field& source = list ? *list : *matrix;
  const auto arrays = files_.array_for<std::shared_ptr<const EdgeArrays>>(source, !list);
  const TextSource text =
      source.is(Kind::list) || arrays ? TextSource() : open_text(files_.path_of(source), context);
  if (list) {
    const Orientation orientation =
        !directed || directed->boolean() ? Orientation::directed : Orientation::undirected;
    if (arrays) return edges_from_arrays(*arrays, orientation);
    return text ? list->blame([&] { return parse_edges(text, orientation, context); })
                : edges_from_list(read_edge_list(*list), orientation);
  }
  const auto exit = remainder ? std::optional(remainder->text()) : std::nullopt;
  if (exit) model::check_chain_exit_name(*exit, "remainder");
  if (arrays) return edges_from_sparse_matrix(*arrays, exit);
  if (text) return matrix->blame([&] { return parse_matrix(text, exit, context); });
  std::vector<std::vector<Rational>> rows;
  for (const Field& row : matrix->list(""))
    rows.push_back(read_numbers(row, "a row of chances, such as [0.5, 0, 0.5]"));
  return edges_from_matrix(rows, exit);
}

Edges ChainReader::edges(const Settings& settings) {
  const Value* source = settings.find(settings.find("edges") != nullptr ? "edges" : "matrix");
  const bool is_listed =
      source != nullptr && source->kind == Kind::list;  // and so may have formulas
  Edges& known =
      known_edges_[settings.identity({"edges", "matrix", "directed", "remainder"}, is_listed)];
  if (known) return known;
  require_memory(known_bytes_, {.memory_limit = files_.context().memory_limit},
                 "holding every chain of the sweep", "split the sweep");
  known = read_edges(settings);
  known_bytes_ += known->bytes();
  return known;
}

const Labels& ChainReader::labels(const Settings& settings, const Edges& edges) {
  Labels& known = known_labels_[{settings.find("labels"), edges}];
  if (const auto file = settings.get("labels"); file && known.empty()) {
    FileContext context = files_.context();
    const TextSource text = open_text(files_.path_of(*file), context);
    known = file->blame([&] { return parse_labels(text, edges->names(), context); });
  }
  return known;
}

Walk ChainReader::read(const Settings& settings, Horizon horizon) {
  return settings.locate_errors([&] {
    ChainSpec spec{.steps = read_steps(settings, horizon)};
    spec.edges = edges(settings);
    const Labels& labelled = labels(settings, spec.edges);
    const Notify& notify = files_.context().notify;
    if (const auto field = settings.get("exits"))
      spec.exits = read_exits(*field, labelled, *spec.edges, notify);
    if (const auto field = settings.get("kill")) spec.kill = field->rational();
    if (const auto field = settings.get("start")) {
      spec.start = read_start(*field, *spec.edges);
    } else if (const auto init = labelled.find("init");
               init != labelled.end() && !init->second.empty()) {
      spec.start = StartStates{names_of(init->second, *spec.edges)};
      if (init->second.size() > 1 && notify)
        notify(settings.get("labels")->message(
            fmt::format("{} have the label init, so the start is one of them with equal chances",
                        counted(init->second.size(), "state"))));
    }
    return Chain(spec);
  });
}

}  // namespace sojourn::input
