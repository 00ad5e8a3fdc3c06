// Tables in LaTeX, with no package.
#pragma once

#include "report/table.hpp"

namespace sojourn::report {

/// Floats of a page each at most. Its first `labels` columns are text, and the others numbers.
std::string to_latex(const TextTable& table, std::size_t labels, std::string_view caption);

/// A file that may be compiled by itself, or be \input into a document.
std::string latex_file(std::string_view body);

}  // namespace sojourn::report
