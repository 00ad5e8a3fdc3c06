

#include <iostream>

#include "cli/context.hpp"
#include "core/progress.hpp"

#include "output/file_set.hpp"
#include "output/json.hpp"
#include "output/law_tables.hpp"
#include "report/terminal.hpp"

namespace sojourn::cli {
namespace {

Status run(const Arguments& arguments) {
  Context context(arguments);
  input::Config& config = context.config_without_sweep();
  const input::Question question = config.question(config.settings());
  const Walk& walk = question.walk;
  if (question.exit && question.exit->ever && (context.has("--law") || context.has("--out")))
    throw InputError("--law and --out need a horizon; give steps");
  if (question.exit && context.has("--curve"))
    context.warn("--curve is for survival; --law gives the deaths by step.");
  const bool rasters = context.wants_rasters(walk);
  const auto folder = context.output_folder();
  const ExactOptions options{context.has("--curve") ? CurveDetail::every_step : CurveDetail::none,
                             context.has("--rational"), question.exit};
  const double passes = folder ? 4 : context.has("--law") ? 2 : 1;
  const auto pass = [&](double number) {
    return part_of(context.execution(), number / passes, (number + 1) / passes);
  };
  context.expect_long_work(options.rational ? "no --rational, or fewer steps"
                                            : "simulate, with --method auto for a rare chance");
  const ExactResult result = exact_survival(walk, options, pass(0));
  std::optional<LifetimeLaw> law;
  const auto find_tables = [&] {
    constexpr std::uint64_t most_rows = 1'000'000;
    if (passes > 1)
      law = exact_law(walk,
                      walk.steps() <= most_rows ? CurveDetail::every_step : CurveDetail::thinned,
                      pass(1));
    if (!folder) return;
    output::write_file_set(*folder, "exact", [&](const std::filesystem::path& drafts) {
      output::write_exact_tables({drafts, walk, rasters, context.notify()}, *law,
                                 part_of(context.execution(), 0.5, 1));
    });
  };
  context.print_after(find_tables, [&] {
    if (!context.has("--law")) law.reset();
    if (context.wants_json()) return output::write_json(std::cout, result, law, context.finish());
    report::write_text(std::cout, result);
    if (law) report::write_text(std::cout, *law);
  });
  return Status::done;
}

}  // namespace

Command exact_command() {
  return {
      "exact",
      "Survival by dynamic programming",
      {"exact --size 8x8 --moves knight --start 0,0 --steps 30",
       "exact experiments/knight.toml --curve --json",
       "exact --edges edges.csv --start a --steps 10"},
      {"model", "question"},
      {{"--curve", "", "Also give the survival at every step"},
       {"--rational", "", "Also give the fraction, and the number of surviving paths"},
       {"--law", "", "Also give P(T = k), its quantiles and the exit split"},
       {"--out", "DIR", "Write those, the position, the visits and the survival by start as CSV"},
       {"--rasters", "", "Also write the maps of a board with two axes as GeoTIFF"}},
      run};
}

}  // namespace sojourn::cli
