#include <ostream>

#include "commands/call.hpp"
#include "core/text.hpp"
#include "output/json.hpp"
#include "report/figures.hpp"
#include "report/terminal.hpp"

namespace sojourn::command {

Result show(const Config& config, const Output& output, const Execution& execution) {
  Call call(config, output, execution);
  const Walk walk = call.config().walk(input::Horizon::optional);
  const auto summary = std::make_shared<const records::WalkSummary>(records::summarise(walk, {}));
  const std::string& title = call.config().title();
  return make_result({
      .write_json = [summary](std::ostream& out) { output::write_json(out, *summary); },
      .write_text =
          [summary, title](std::ostream& out) {
            out << (title.empty() ? summary->summary : printable(title)) << "\n\n";
            report::write_text(out, *summary);
          },
      .page =
          [walk] {
            report::Page page("");
            report::add_walk_section(page, record_for_figures(walk));
            return page;
          },
  });
}

}  // namespace sojourn::command
