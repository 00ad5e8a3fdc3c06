#include "input/maps/pixel_rule.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/text.hpp"

namespace sojourn::input {

model::CellType PixelRule::classify(const Pixel& pixel) {
  met_transparent_ = met_transparent_ || pixel.opacity < 0.5;
  if (keys_.transparent && pixel.opacity < 0.5)
    return keys_.transparent == Tile::wall ? model::wall_cell : model::free_cell;
  if (occupancy_) {
    const double occupied = occupancy_->raw      ? 2.55 * pixel.mean
                            : occupancy_->negate ? pixel.mean
                                                 : 1 - pixel.mean;
    return pixel.opacity == 1 && occupied < occupancy_->free_below ? model::free_cell
                                                                   : model::wall_cell;
  }
  const double shade = pixel.luma * pixel.opacity + (1 - pixel.opacity);
  if (pixel.opacity >= 0.5) met_grey_ = met_grey_ || std::abs(shade - 0.5) < 0.25;
  if (shade < keys_.threshold) return model::wall_cell;
  met_opaque_free_ = met_opaque_free_ || pixel.opacity == 1;
  freed_unknown_grey_ = freed_unknown_grey_ || std::abs(255 * shade - 205) < 0.01;
  return model::free_cell;
}

void PixelRule::refuse_doubts(const FileContext& context) const {
  if (met_transparent_ && met_opaque_free_ && !keys_.transparent)
    context.doubt(
        0,
        R"(its transparent pixels may be free or have no data; say transparent = "free" or "wall")");
  if (keys_.has_threshold) return;
  if (met_grey_)
    context.doubt(0,
                  "it has pixels that are neither dark nor light; say below what share of white "
                  "they are walls, as with threshold = 0.5");
  if (!freed_unknown_grey_) return;
  const std::string yaml = std::filesystem::path(context.file_name).replace_extension(".yaml");
  if (context.companion && context.companion(yaml))
    context.doubt(0, fmt::format("this is the image of a ROS map, whose grey may mean unknown; "
                                 "give {} as the map, or say threshold = 0.5",
                                 quote(yaml)));
  context.note(0,
               "by threshold = 0.5, its light grey is free; ROS saves that grey for unknown cells, "
               "which threshold = 0.9 makes walls");
}

}  // namespace sojourn::input
