#pragma once

#include "input/source_files.hpp"

namespace sojourn::output {

/// Writes a file that reads back as the array that stood for it.
void write_array(const std::filesystem::path& file, const input::NamedArray& array);

}  // namespace sojourn::output
