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

/// It remembers what it was asked, to say afterwards what was lost.
class PixelRule {
 public:
  explicit PixelRule(const MapOptions& options, std::optional<Occupancy> occupancy = {})
      : threshold_(options.threshold), transparent_(options.transparent), occupancy_(occupancy) {}

  model::CellType operator()(const Pixel& pixel) {
    if (pixel.luma != last_.luma || pixel.mean != last_.mean || pixel.opacity != last_.opacity)
      last_type_ = classify(last_ = pixel);
    return last_type_;
  }
  void note_losses(const FileContext& context) const;

 private:
  model::CellType classify(const Pixel& pixel);

  double threshold_;
  std::optional<Tile> transparent_;
  std::optional<Occupancy> occupancy_;

  Pixel last_{-1};
  model::CellType last_type_ = model::free_cell;
  /// The first three that differ.
  std::vector<double> shades_;
  bool met_transparent_ = false;
  bool met_unknown_ = false;
  bool freed_unknown_grey_ = false;
};

}  // namespace sojourn::input
