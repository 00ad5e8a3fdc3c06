#include "report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "core/text.hpp"
#include "report/html.hpp"

namespace sojourn::report {

void write_long_table(std::ostream& out, std::size_t rows,
                      const std::function<std::vector<std::string>(std::size_t)>& row_at) {
  std::vector<std::size_t> widths;
  for (std::size_t number = 0; number < rows; ++number) {
    const std::vector<std::string> row = row_at(number);
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], printable(row[i]).size());
  }
  for (std::size_t number = 0; number < rows; ++number) {
    const std::vector<std::string> row = row_at(number);
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i)
      line += fmt::format("  {:<{}}", printable(row[i]), widths[i]);
    out << trim_end(line) << '\n';
  }
}

std::string TextTable::to_terminal() const {
  std::ostringstream text;
  const std::size_t first = header.empty() ? 0 : 1;
  write_long_table(text, first + rows.size(), [&](std::size_t number) {
    return number < first ? header : rows[number - first];
  });
  return std::move(text).str();
}

std::string TextTable::to_html() const {
  const auto line = [](const std::vector<std::string>& row, std::string_view tag) {
    std::string cells;
    for (const std::string& cell : row) {
      // A number must not break at the sign of its exponent.
      const bool word = cell.size() < 30 && cell.find(' ') == std::string::npos;
      cells += fmt::format("<{0}{1}>{2}</{0}>", tag, word ? " class=\"word\"" : "", escape(cell));
    }
    return fmt::format("<tr>{}</tr>\n", cells);
  };
  std::string body;
  for (const auto& row : rows) body += line(row, "td");
  return fmt::format("<div class=\"scroll\"><table{}>{}<tbody>\n{}</tbody></table></div>\n",
                     header.empty() ? " class=\"facts\"" : "",
                     header.empty() ? "" : fmt::format("<thead>{}</thead>", line(header, "th")),
                     body);
}

}  // namespace sojourn::report
