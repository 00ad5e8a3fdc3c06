#include <iostream>

#include "cli/context.hpp"
#include "core/text.hpp"
#include "output/json.hpp"
#include "report/terminal.hpp"

namespace sojourn::cli {
namespace {

Status run(const Arguments& arguments) {
  Context context(arguments);
  input::Config& config = context.config_without_sweep();
  const records::WalkSummary walk = records::summarise(config.walk(input::Horizon::optional), {});
  if (context.wants_json()) {
    output::write_json(std::cout, walk);
    return Status::done;
  }
  const std::string& title = config.provenance().title;
  std::cout << (title.empty() ? walk.summary : printable(title)) << "\n\n";
  report::write_text(std::cout, walk);
  return Status::done;
}

}  // namespace

Command show_command() {
  return {"show", "The model as it was understood", {"show experiments/maze.toml"}, {"model"}, {},
          run};
}

}  // namespace sojourn::cli
