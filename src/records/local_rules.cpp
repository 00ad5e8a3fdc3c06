#include "records/local_rules.hpp"

#include <fmt/format.h>

#include "core/rational_math.hpp"
#include "core/text.hpp"

namespace sojourn::records {
namespace {

std::string decimal(ExtFloat value) { return value.probability().to_string(6); }

void summarise_layer(const model::LandscapeChain& rules, const std::string& name,
                     const model::LayerValues& layer, const SummaryOptions& options,
                     WalkSummary& summary) {
  if (!layer.raster) {
    summary.rules.push_back({name, abridge(to_display(layer.exact_number)) + " on every cell"});
    return;
  }
  LayerSurvey survey(rules.state_box(), 2, options);
  std::size_t index = 0;
  rules.state_box().for_each(2, [&](const model::Point& cell) {
    if (rules.grid().cells[index] != model::wall_cell) survey.add(cell, layer.rounded(index));
    ++index;
  });
  summary.rules.push_back({name, survey.range()});
  survey.draw(name, summary);
}

}  // namespace

void LayerSurvey::add(const model::Point& cell, ExtFloat value) {
  if (cells_ == 0 || value < least_.first) least_ = {value, cell};
  if (cells_ == 0 || most_.first < value) most_ = {value, cell};
  ++cells_;
  sum_ += value;
  map_.add(cell, value);
}

std::string LayerSurvey::range() const {
  if (least_.first == most_.first) return decimal(least_.first) + " throughout";
  return fmt::format("{} at {} to {} at {}, mean {}", decimal(least_.first),
                     model::format_cell(least_.second, axes_), decimal(most_.first),
                     model::format_cell(most_.second, axes_),
                     (sum_ / ExtFloat(static_cast<double>(cells_))).probability().to_string(4));
}

void LayerSurvey::draw(std::string name, WalkSummary& summary) const {
  if (least_.first != most_.first)
    summary.layers.push_back({std::move(name), map_.finish(HeatMapBuilder::Pool::mean)});
}

void summarise_layers(const model::LandscapeChain& rules, const SummaryOptions& options,
                      WalkSummary& summary) {
  summary.landscape = true;
  if (const auto& place = rules.grid().georeference)
    summary.rules.push_back({"place", place->describe()});
  summarise_layer(rules, "resistance", rules.resistance(), options, summary);
  for (const model::LandscapeChain::Fate& fate : rules.fates()) {
    const std::string name = fate.exit == model::no_exit ? "fidelity"
                             : rules.exit_names()[fate.exit] == "mortality"
                                 ? "mortality"
                                 : "mortality by " + rules.exit_names()[fate.exit];
    summarise_layer(rules, name, fate.chance, options, summary);
  }
}

void summarise_weighted_start(const model::BoardModel& rules, const SummaryOptions& options,
                              WalkSummary& summary) {
  constexpr std::size_t most_listed = 4;
  const model::StartChances& chances = rules.start_chances();
  const double count = rules.start().most_cells();
  LayerSurvey survey(rules.start().box(), rules.axes(), options);
  std::vector<std::string> listed;
  rules.start().for_each(rules.board(), [&](const model::Point& cell) {
    const ExtFloat chance = chances.empty() ? ExtFloat(1 / count) : chances.rounded(survey.cells());
    survey.add(cell, chance);
    if (count <= most_listed)
      listed.push_back(fmt::format("{} with chance {}", rules.name_of(cell), decimal(chance)));
  });
  summary.weighted_start = count <= most_listed
                               ? join(listed, ", ")
                               : fmt::format("one of {}, with chances of {}",
                                             counted(survey.cells(), "cell"), survey.range());
  if (count > most_listed) survey.draw("chance of starting", summary);
}

}  // namespace sojourn::records
