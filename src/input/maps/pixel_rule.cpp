#include "input/maps/pixel_rule.hpp"

#include <fmt/format.h>

#include <cmath>

namespace sojourn::input {

model::CellType PixelRule::classify(const Pixel& pixel) {
  met_transparent_ = met_transparent_ || pixel.opacity < 1;
  if (transparent_ && pixel.opacity < 0.5)
    return transparent_ == Tile::wall ? model::wall_cell : model::free_cell;
  bool is_free = false;
  if (occupancy_) {
    const double occupied = occupancy_->raw      ? 2.55 * pixel.mean
                            : occupancy_->negate ? pixel.mean
                                                 : 1 - pixel.mean;
    const bool unknown =
        pixel.opacity < 1 || occupied > 1.001 ||
        (occupied >= occupancy_->free_below && occupied <= occupancy_->occupied_above);
    met_unknown_ = met_unknown_ || unknown;
    is_free = !unknown && occupied < occupancy_->free_below;
  } else {
    const double shade = pixel.luma * pixel.opacity + (1 - pixel.opacity);
    if (shades_.size() < 3 && pixel.opacity > 0 && std::ranges::count(shades_, shade) == 0)
      shades_.push_back(shade);
    is_free = shade >= threshold_;
  }
  freed_unknown_grey_ = freed_unknown_grey_ || (is_free && std::abs(255 * pixel.luma - 205) < 0.01);
  return is_free ? model::free_cell : model::wall_cell;
}

void PixelRule::note_losses(const FileContext& context) const {
  if (occupancy_) {
    if (met_unknown_)
      context.note(0,
                   "cells that are neither free nor occupied by its thresholds are taken as walls");
    if (freed_unknown_grey_)
      context.note(0,
                   "the grey of 205, which ROS saves for unknown cells, is free by this "
                   "free_thresh; 0.196 makes it wall");
    return;
  }
  if (met_transparent_ && !transparent_)
    context.note(
        0,
        R"(transparent pixels are laid over white, and so are free; if they mean no data, say transparent = "wall")");
  if (threshold_ != MapOptions().threshold) return;
  if (freed_unknown_grey_) {
    context.note(0,
                 "the grey of 205, which ROS saves for unknown cells, is taken as free; give the "
                 "map's YAML file, or threshold = 0.9, to make it wall");
  } else if (shades_.size() > 2) {
    context.note(0,
                 "its shades are flattened: what is darker than threshold = 0.5 is wall, and all "
                 "else is free");
  }
}

}  // namespace sojourn::input
