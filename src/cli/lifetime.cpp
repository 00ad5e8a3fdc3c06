#include <array>
#include <iostream>

#include "cli/context.hpp"
#include "core/text.hpp"
#include "output/file_set.hpp"
#include "output/json.hpp"
#include "output/law_tables.hpp"
#include "report/terminal.hpp"

namespace sojourn::cli {
namespace {

LifetimeOptions read_options(const Context& context) {
  const bool tables = context.has("--out");
  const std::optional<std::string> typed = context.text("--only");
  if (!typed) return {.rational = context.has("--rational"), .by_start = tables, .visits = tables};
  LifetimeOptions options{context.has("--rational"), false, false, false, false, false};
  const std::array parts{&options.mean,  &options.variance, &options.exits, &options.exit_means,
                         &options.decay, &options.decay,    &options.visits};
  for (const std::string_view word : split(*typed, ',')) {
    const input::Value value = input::parse_flag("--only", word, input::FlagForm::path);
    *parts.at(input::Field(value, "").choice(
        {"mean", "variance", "exits", "exit_means", "decay", "hazard", "visits"})) = true;
  }
  if (options.visits && !tables)
    throw InputError("--only: the visits are a table, which needs --out DIR");
  options.by_start = tables && (options.mean || options.exits);
  return options;
}

Status run(const Arguments& arguments) {
  Context context(arguments);
  const Walk walk = context.config_without_sweep().walk(input::Horizon::optional);
  const LifetimeOptions options = read_options(context);
  const bool rasters = context.wants_rasters(walk);
  const auto folder = context.output_folder();
  context.expect_long_work(
      options.rational
          ? "no --rational"
          : "--only mean,exits, a smaller board, or exact or simulate up to a horizon");
  const Lifetime lifetime = exact_lifetime(walk, options, context.execution());
  const records::MachineFacts machine = context.finish();
  for (const std::string& note : lifetime.notes) context.warn(note);
  const auto write = [&](const std::filesystem::path& drafts) {
    output::write_lifetime_tables({drafts, walk, rasters, context.notify()}, lifetime);
  };
  context.print_after(
      [&] {
        if (folder) output::write_file_set(*folder, "lifetime", write);
      },
      [&] {
        context.wants_json() ? output::write_json(std::cout, lifetime, options, machine)
                             : report::write_text(std::cout, lifetime, options);
      });
  return Status::done;
}

}  // namespace

Command lifetime_command() {
  return {"lifetime",
          "The whole lifetime: its mean, variance, decay rate, exits and maps",
          {"lifetime experiments/ruin.toml",
           "lifetime --size 8x8 --moves knight --start 0,0 --rational",
           "lifetime experiments/valley.toml --out valley --rasters"},
          {"model"},
          {{"--rational", "", "Also give the mean and the exits as fractions"},
           {"--only", "LIST",
            "Of mean, variance, exits, exit_means, decay and visits, find only these"},
           {"--out", "DIR", "Write the answers by place as CSV"},
           {"--rasters", "", "Also write them as GeoTIFF, for a board with two axes"}},
          run};
}

}  // namespace sojourn::cli
