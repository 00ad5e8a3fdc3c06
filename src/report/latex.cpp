#include "report/latex.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace sojourn::report {
namespace {

/// The default fonts have most letters of Latin-1. Other characters are given by their numbers.
std::string beyond_ascii(std::string_view bytes) {
  std::uint32_t code = static_cast<unsigned char>(bytes[0]) & (0xFFU >> (bytes.size() + 1));
  for (const char c : bytes.substr(1)) code = code << 6U | (static_cast<unsigned char>(c) & 0x3FU);
  if (code == 0xA0) return "~";
  if (code == 0x2013) return "--";
  if (code == 0x2212) return "$-$";
  const bool is_known = code >= 0xC0 && code <= 0xFF && code % 32 != 16 && code % 32 != 30;
  return is_known ? std::string(bytes) : fmt::format("(U+{:04X})", code);
}

std::string latex_text(std::string_view given) {
  const std::string text = printable(given);
  std::string result;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t length = std::max<std::size_t>(1, utf8_length(rest));
    const char c = rest[0];
    const auto among = [&](std::string_view some) {
      return some.find(c) != std::string_view::npos;
    };
    result += length > 1         ? beyond_ascii(rest.substr(0, length))
              : among("#$%&_{}") ? std::string{'\\', c}
              : among("<>|")     ? std::string{'$', c, '$'}
              : among("\\^~\"`") ? fmt::format("\\texttt{{\\char{}}}", int{c})
              : among("[]*-")    ? std::string{'{', c, '}'}
                                 : std::string{c};
    rest.remove_prefix(length);
  }
  return result;
}

std::string latex_row(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = latex_text(cell);
  return join(cells, " & ") + " \\\\\n";
}

}  // namespace

std::string to_latex(const TextTable& table, std::size_t labels, std::string_view caption) {
  constexpr std::size_t most_rows = 40;
  std::string text;
  for (std::size_t first = 0; first < table.rows.size(); first += most_rows) {
    text += fmt::format(
        "\\begin{{table}}[htbp]\n\\caption{{{}}}\n\\medskip\\centering\\scriptsize\\setlength{{"
        "\\tabcolsep}}{{3pt}}\n"
        "\\makebox[\\linewidth]{{\\begin{{tabular}}{{{}{}}}\n\\hline\n{}\\hline\n",
        first == 0 ? latex_text(caption) : "Continued.", std::string(labels, 'l'),
        std::string(table.header.size() - labels, 'r'), latex_row(table.header));
    for (std::size_t row = first; row < std::min(first + most_rows, table.rows.size()); ++row)
      text += latex_row(table.rows[row]);
    text += "\\hline\n\\end{tabular}}\n\\end{table}\n";
    if (table.rows.size() > most_rows) text += "\\clearpage\n";  // LaTeX holds only a few floats
  }
  return text;
}

std::string latex_file(std::string_view body) {
  return fmt::format(
      "% Compile this file by itself, or \\input it into a document.\n"
      "\\expandafter\\ifx\\csname @nodocument\\endcsname\\relax\\def\\sojournend{{}}\\else\n"
      "\\documentclass{{article}}\\begin{{document}}\\def\\sojournend{{\\end{{document}}}}\\fi\n{}"
      "\\sojournend\n",
      body);
}

}  // namespace sojourn::report
