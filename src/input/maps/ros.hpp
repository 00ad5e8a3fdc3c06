// The YAML file of a ROS map, which names an image and says how to read it.
#pragma once

#include "input/maps/pixel_rule.hpp"

namespace sojourn::input {

struct RosMap {
  std::string image;
  Occupancy occupancy;
};

bool is_ros_map(std::string_view text);
RosMap parse_ros_map(std::string_view text, const FileContext& context);

}  // namespace sojourn::input
