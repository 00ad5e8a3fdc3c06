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

// On a narrow screen, each row of a wide table becomes a card, whose cells show their headings.
std::string TextTable::to_html() const {
  const bool is_wide = header.size() > 3;
  const auto line = [&](const std::vector<std::string>& row, std::string_view tag) {
    std::string cells;
    for (std::size_t i = 0; i < row.size(); ++i) {
      // A number must not break at the sign of its exponent.
      const bool word = row[i].size() < (row[i].find(' ') == std::string::npos ? 30U
                                         : row[i].starts_with('[')             ? 16U
                                                                               : 0U);
      const bool is_labelled = is_wide && tag == "td" && i < header.size();
      cells += fmt::format("<{0}{1}{2}>{3}</{0}>", tag,
                           is_labelled ? " data-label=\"" + escape(header[i]) + '"' : "",
                           word                  ? " class=\"word\""
                           : row[i].size() >= 30 ? " class=\"long\""
                                                 : "",
                           escape(row[i]));
    }
    return fmt::format("<tr>{}</tr>\n", cells);
  };
  std::string body;
  for (const auto& row : rows) body += line(row, "td");
  return fmt::format("<div class=\"scroll\"><table{}>{}<tbody>\n{}</tbody></table></div>\n",
                     header.empty() ? " class=\"facts\""
                     : is_wide      ? " class=\"cards\""
                                    : "",
                     header.empty() ? "" : fmt::format("<thead>{}</thead>", line(header, "th")),
                     body);
}

}  // namespace sojourn::report
