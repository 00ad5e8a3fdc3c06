// Which pixels of an image are walls.
#pragma once

#include <optional>

#include "input/maps/formats.hpp"

namespace sojourn::input {

/// Each is from 0 to 1.
struct Pixel {
  double luma = 0;
  /// Of red, green and blue.
  double mean = luma;
  double opacity = 1;
};

/// How a ROS map's YAML file says to read its image.
struct Occupancy {
  double free_below = 0;
  double occupied_above = 0;
  bool negate = false;
  /// Whether a grey is the occupancy itself, in per cent.
  bool raw = false;
};

/// It remembers what it was asked, to refuse afterwards what is in doubt.
class PixelRule {
 public:
  explicit PixelRule(const MapKeys& keys, std::optional<Occupancy> occupancy = {})
      : keys_(keys), occupancy_(occupancy) {}

  model::CellType operator()(const Pixel& pixel) {
    if (pixel.luma != last_.luma || pixel.mean != last_.mean || pixel.opacity != last_.opacity)
      last_type_ = classify(last_ = pixel);
    return last_type_;
  }
  void refuse_doubts(const FileContext& context) const;

 private:
  model::CellType classify(const Pixel& pixel);

  const MapKeys& keys_;
  std::optional<Occupancy> occupancy_;

  Pixel last_{-1};
  model::CellType last_type_ = model::free_cell;
  bool met_transparent_ = false;
  bool met_opaque_free_ = false;
  bool met_grey_ = false;
  bool freed_unknown_grey_ = false;
};

}  // namespace sojourn::input
