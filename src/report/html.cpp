#include "report/html.hpp"

#include <fmt/format.h>

#include <ostream>

#include "core/files.hpp"
#include "core/text.hpp"

namespace sojourn::report {
namespace {

constexpr std::string_view style_sheet = R"(
body { font: 16px/1.5 Georgia, "Liberation Serif", serif; color: #1a1a1a; background: #fff;
  max-width: 820px; margin: 2.5em auto; padding: 0 1em; overflow-wrap: anywhere; }
h1, h2, table, figcaption, svg, .lead strong {
  font-family: Helvetica, Arial, "Liberation Sans", sans-serif; }
h1 { font-size: 1.7em; line-height: 1.2; }
h2 { font-size: 1.2em; margin-top: 2em; break-after: avoid; }
.lead { border-left: 5px solid #0072b2; background: #f2f7fb; padding: .8em 1em; }
.lead.alarm { border-color: #d55e00; background: #fdf3ec; }
.lead strong { display: block; font-size: 1.1em; margin-bottom: .3em; }
figure { margin: 1.5em 0; }
figure.drawing { break-inside: avoid; }
figcaption { font-size: .85em; color: #444; margin: .4em 0; }
svg { display: block; width: 100%; max-width: 560px; height: auto; margin: auto; font-size: 13px; }
svg[width="720"] { min-width: 560px; max-width: none; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-size: .85em; font-variant-numeric: tabular-nums;
  border-top: 1.5px solid #1a1a1a; border-bottom: 1.5px solid #1a1a1a; }
th, td { padding: .25em .6em; text-align: left; vertical-align: top; overflow-wrap: normal; }
.word { white-space: nowrap; }
th { border-bottom: 1px solid #1a1a1a; }
tbody tr:nth-child(even) { background: #f6f6f6; }
.facts td:first-child { font-weight: bold; white-space: nowrap; }
.facts td:last-child { overflow-wrap: anywhere; width: 100%; }
pre { font-size: .74em; background: #f6f6f6; padding: .8em 1em; white-space: pre-wrap; }
@media screen and (max-width: 600px) {
  body { margin: 1em auto; padding: 0 .6em; }
  .cards thead { display: none; }
  .cards tr { display: flex; flex-wrap: wrap; padding: .4em 0; }
  .cards td { min-width: 33.3%; box-sizing: border-box; padding: .15em .4em; overflow-wrap: anywhere; }
  .cards td.long { flex-basis: 100%; }
  .cards td:empty { display: none; }
  .cards td::before { content: attr(data-label); display: block; font-size: .9em; color: #555; }
  .cards .word, .facts td:first-child { white-space: normal; }
}
@media print { body { margin: 0; max-width: none; font-size: 11pt; } }
)";

}  // namespace

std::string escape(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    switch (c) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      default: result += c;
    }
  }
  return result;
}

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escape(text));
}

Page::Page(std::string_view title) : title_(title), body_(element("h1", title) + '\n') {}

void Page::lead(std::string_view headline, std::string_view text, bool alarm) {
  body_ += fmt::format("<p class=\"lead{}\">{} {}</p>\n", alarm ? " alarm" : "",
                       element("strong", headline), escape(text));
}

void Page::heading(std::string_view text) { body_ += element("h2", text) + '\n'; }

void Page::paragraph(std::string_view text) { body_ += element("p", text) + '\n'; }

void Page::code(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(trim_end(text), '\n')) {
    std::vector<std::string> parts;
    for (const std::string_view part : split(line, '\t')) parts.push_back(escape(part));
    lines.push_back(join(parts, "\t"));
  }
  body_ += fmt::format("<pre>{}</pre>\n", join(lines, "\n"));
}

void Page::figure(std::string_view name, std::string_view svg, std::string_view caption) {
  constexpr std::string_view opening = "<svg";
  const std::size_t content = svg.find('>') + 1;
  figures_.push_back(
      {fmt::format("{:02}-{}.svg", figures_.size() + 1, name),
       fmt::format(
           "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" "
           "font-family=\"Helvetica, Arial, 'Liberation Sans', sans-serif\" "
           "font-size=\"13\"{}\n{}\n"
           "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>{}",
           svg.substr(opening.size(), content - opening.size()), element("desc", caption),
           svg.substr(content)),
       std::string(caption)});
  body_ += fmt::format(
      "<figure class=\"drawing\"><div class=\"scroll\">\n{}</div><figcaption><b>Figure {}.</b> "
      "{}</figcaption></figure>\n",
      svg, figures_.size(), escape(caption));
}

void Page::table(const TextTable& table, std::string_view caption) {
  body_ += fmt::format("<figure><figcaption><b>Table {}.</b> {}</figcaption>\n{}</figure>\n",
                       ++tables_, escape(caption), table.to_html());
}

std::string Page::html() const {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "{}\n<style>{}</style>\n</head>\n<body>\n{}</body>\n</html>\n",
      element("title", title_), style_sheet, body_);
}

void Page::write(const std::filesystem::path& file) const {
  write_file(file, [&](std::ostream& out) { out << html(); });
  if (figures_.empty()) return;
  const std::filesystem::path folder = file.parent_path() / "figures";
  std::error_code error;
  create_directory(folder, error);
  check_written(folder, error);
  const std::string prefix = file.stem() == "report" ? "" : file.stem().string() + '-';
  for (const Figure& figure : figures_)
    write_file(folder / (prefix + figure.file_name), [&](std::ostream& out) { out << figure.svg; });
}

}  // namespace sojourn::report
