#include "report/layers.hpp"

#include <fmt/format.h>

#include <ostream>

#include "core/text.hpp"
#include "report/figures.hpp"
#include "report/plotting.hpp"

namespace sojourn::report {
namespace {

void write_layer(std::ostream& out, const records::LayerSummary& layer, std::size_t axes) {
  const records::HeatMap& map = layer.map;
  std::vector<Probability> positive;
  ProbabilityAxis scale;
  for (const auto& row : map.rows) {
    for (const auto& value : row) {
      if (value && !value->is_zero()) scale.consider(positive.emplace_back(*value));
    }
  }
  if (positive.empty()) return;
  const auto [least, most] = std::minmax_element(positive.begin(), positive.end());
  const double span = scale.most() - scale.least();
  out << fmt::format("\n{}: {}{} {} to {}", printable(layer.name),
                     axes == 1 ? "" : fmt::format("rows {} to {}, ", map.first[0], map.last[0]),
                     axes == 1 ? "cells" : "columns", map.first[1], map.last[1]);
  if (map.scale > 1) out << fmt::format(", in patches {} wide", map.scale);
  out << (axes > 2 ? ", averaged over the other axes\n\n" : "\n\n");
  for (const auto& row : map.rows) {
    std::string line = "  ";
    for (const auto& value : row) {
      const double share = value && span > 0 ? (scale(*value) - scale.least()) / span : 1;
      line += !value             ? ' '
              : value->is_zero() ? '.'
                                 : static_cast<char>('1' + std::lround(8 * share));
    }
    out << trim_end(line) << '\n';
  }
  out << fmt::format("\n  . is 0{}, 9 is {}{}\n", span > 0 ? ", 1 is " + least->to_string(4) : "",
                     most->to_string(4), scale.is_log() ? ", on a log scale" : "");
}

}  // namespace

void write_layers(std::ostream& out, const records::WalkSummary& walk) {
  for (const records::LayerSummary& layer : walk.layers) write_layer(out, layer, walk.axes.size());
}

void add_layers(Page& page, const records::WalkSummary& walk) {
  for (const records::LayerSummary& layer : walk.layers)
    add_heat_map(page, layer.map, walk.axes.size(),
                 {"layer", abridge(layer.name, 32), fmt::format("The {}, by cell.", layer.name),
                  "averaged"});
}

}  // namespace sojourn::report
