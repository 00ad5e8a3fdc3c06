#include "output/array_files.hpp"

#include <fmt/format.h>

#include <iomanip>
#include <map>
#include <ostream>

#include "core/files.hpp"
#include "core/rational_math.hpp"
#include "output/rasters.hpp"

namespace sojourn::output {
namespace {

void write_name(std::ostream& out, const std::string& name) { out << std::quoted(name, '"', '"'); }

void write_matrix_market(std::ostream& out, const EdgeArrays& edges) {
  out << fmt::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n", edges.states,
                     edges.from.size());
  for (std::size_t i = 0; i < edges.from.size(); ++i)
    out << fmt::format("{} {} {}\n", edges.from[i] + 1, edges.to[i] + 1, edges.weights[i]);
}

void write_edge_list(std::ostream& out, const EdgeArrays& edges) {
  const auto write_edge = [&](std::size_t from, std::size_t to, double weight) {
    write_name(out, edges.names[from]);
    write_name(out << ',', edges.names[to]);
    out << fmt::format(",{}\n", weight);
  };
  out << (edges.values == EdgeValues::chances   ? "from,to,chance\n"
          : edges.values == EdgeValues::percent ? "from,to,percent\n"
                                                : "from,to,weight\n");
  // These lines keep the states that have no edge.
  for (std::size_t state = 0; state < edges.states; ++state) write_edge(state, state, 0);
  for (std::size_t i = 0; i < edges.from.size(); ++i)
    write_edge(edges.from[i], edges.to[i], edges.weights[i]);
}

void write_named_matrix(std::ostream& out, const EdgeArrays& edges) {
  std::vector<std::map<std::uint32_t, Rational>> rows(edges.states);
  for (std::size_t i = 0; i < edges.from.size(); ++i) {
    Rational& entry = rows[edges.from[i]][edges.to[i]];
    entry = entry + Rational(edges.weights[i]);
  }
  for (const std::string& name : edges.names) write_name(out << ',', name);
  for (std::uint32_t from = 0; from < edges.states; ++from) {
    write_name(out << '\n', edges.names[from]);
    for (std::uint32_t to = 0; to < edges.states; ++to)
      out << ',' << (rows[from].contains(to) ? rows[from][to].to_string() : "0");
  }
  out << '\n';
}

}  // namespace

void write_array(const std::filesystem::path& file, const input::NamedArray& array) {
  if (const Raster* raster = std::get_if<Raster>(&array.array)) return write_raster(file, **raster);
  const EdgeArrays& edges = *std::get<std::shared_ptr<const EdgeArrays>>(array.array);
  const auto write = edges.names.empty() ? write_matrix_market
                     : array.is_matrix   ? write_named_matrix
                                         : write_edge_list;
  write_file(file, [&](std::ostream& out) { write(out, edges); });
}

}  // namespace sojourn::output
