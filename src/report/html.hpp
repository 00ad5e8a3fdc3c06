// One offline page. Everything that takes text escapes it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "report/table.hpp"

namespace sojourn::report {

/// Safe in HTML and SVG, as content or as an attribute in double quotes.
std::string escape(std::string_view text);
/// <tag>text</tag>
std::string element(std::string_view tag, std::string_view text);

class Page {
 public:
  /// A figure as a file that stands alone.
  struct Figure {
    /// "03-survival-curve.svg"
    std::string file_name;
    std::string svg;
    std::string caption;
  };

  explicit Page(std::string_view title);

  /// The conclusion, set off at the top. `alarm` marks bad news.
  void lead(std::string_view headline, std::string_view text, bool alarm);
  void heading(std::string_view text);
  void paragraph(std::string_view text);
  void code(std::string_view text);
  /// `name` is for its file, and `svg` is markup. Figures and tables are numbered as they come.
  void figure(std::string_view name, std::string_view svg, std::string_view caption);
  void table(const TextTable& table, std::string_view caption);

  [[nodiscard]] std::string html() const;
  [[nodiscard]] const std::vector<Figure>& figures() const { return figures_; }

  /// Writes the page, and its figures into the folder `figures` beside it. Those of any page but
  /// report.html begin with the page's name.
  void write(const std::filesystem::path& file) const;

 private:
  std::string title_;
  std::string body_;
  std::vector<Figure> figures_;
  int tables_ = 0;
};

}  // namespace sojourn::report
