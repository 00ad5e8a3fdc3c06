#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace sojourn::report {

/// Plain text in rows and columns, for a terminal or a page.
struct TextTable {
  /// May be empty.
  std::vector<std::string> header{};
  std::vector<std::vector<std::string>> rows{};

  /// Aligned with spaces, each line indented by two.
  [[nodiscard]] std::string to_terminal() const;
  [[nodiscard]] std::string to_html() const;
};

/// Prints a table as TextTable::to_terminal() would, without holding it. It asks for each row
/// twice.
void write_long_table(std::ostream& out, std::size_t rows,
                      const std::function<std::vector<std::string>(std::size_t)>& row_at);

}  // namespace sojourn::report
