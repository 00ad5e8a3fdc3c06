#pragma once

#include <functional>
#include <string>
#include <vector>

namespace sojourn::report {

/// A `data:` address of a PNG image with a square for each character. `colour_of` gives "#rrggbb".
/// The squares are large enough for their edges to stay sharp when a viewer smooths the image.
std::string png_address(const std::vector<std::string>& rows,
                        const std::function<std::string(char)>& colour_of);

}  // namespace sojourn::report
