#include <iostream>

#include "cli/context.hpp"
#include "output/file_set.hpp"
#include "output/json.hpp"
#include "output/law_tables.hpp"
#include "report/terminal.hpp"

namespace sojourn::cli {
namespace {

Status run(const Arguments& arguments) {
  Context context(arguments);
  const Walk walk = context.config_without_sweep().walk(input::Horizon::optional);
  const auto folder = context.output_folder();
  const LifetimeOptions options{context.has("--rational")};
  context.expect_long_work(
      options.rational ? "no --rational" : "a smaller board, or exact or simulate up to a horizon");
  const Lifetime lifetime = exact_lifetime(walk, options, context.execution());
  const records::MachineFacts machine = context.finish();
  const auto write = [&](const std::filesystem::path& drafts) {
    output::write_cell_table(drafts / "quasi_stationary.csv", lifetime.quasi_stationary, "chance");
  };
  context.print_after(
      [&] {
        if (folder) output::write_file_set(*folder, "lifetime", write);
      },
      [&] {
        context.wants_json() ? output::write_json(std::cout, lifetime, options, machine)
                             : report::write_text(std::cout, lifetime);
      });
  return Status::done;
}

}  // namespace

Command lifetime_command() {
  return {"lifetime",
          "Mean and variance of the lifetime, decay rate and exit split",
          {"lifetime experiments/ruin.toml",
           "lifetime --size 8x8 --moves knight --start 0,0 --rational"},
          {"model"},
          {{"--rational", "", "Also give the mean as a fraction"},
           {"--out", "DIR", "Write the quasi-stationary distribution as CSV"}},
          run};
}

}  // namespace sojourn::cli
