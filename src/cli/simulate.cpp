#include <iostream>

#include "cli/context.hpp"
#include "output/json.hpp"
#include "report/terminal.hpp"
#include "runner/experiment.hpp"

namespace sojourn::cli {
namespace {

Status run(const Arguments& arguments) {
  Context context(arguments);
  const input::Settings settings = context.config_without_sweep().settings();
  simulate::Job job = runner::read_job(context.config(), settings);
  if (const input::Value* method = settings.find("method");
      method != nullptr && method->items.size() > 1)
    context.warn("only the first method is used here; `sojourn run` compares them.");
  if (context.has("--curve")) job.options.curve = CurveDetail::every_step;
  job.options.law = context.has("--law");
  context.expect_long_work(
      "fewer walkers or a coarser precision, --method auto for a rare chance, or `sojourn run`, "
      "which can resume");
  const Estimate estimate = simulate_survival(job.walk, job.options, context.execution());
  const records::MachineFacts machine = context.finish();
  if (estimate.exit && (job.options.law || context.has("--curve"))) {
    context.warn("--curve and --law are for survival, not for one exit.");
  } else if (job.options.law && !estimate.law) {
    context.warn("--law is only for plain sampling.");
  }
  if (context.wants_json()) {
    output::write_json(std::cout, estimate, machine);
  } else {
    report::write_text(std::cout, estimate, machine);
    if (estimate.law) report::write_text(std::cout, *estimate.law);
  }
  for (const std::string& warning : estimate.warnings) context.warn(warning);
  return Status::done;
}

}  // namespace

Command simulate_command() {
  return {
      "simulate",
      "Survival by Monte Carlo, with its interval",
      {"simulate --size 25x25 --moves knight --start center --steps 100 --walkers 1e8",
       "simulate --size 8x8 --moves knight --start 0,0 --steps 1000 --method auto --precision 0.01",
       "simulate --size 20 --moves '-1;1' --weights 19,18 --start 9 --steps 100 --curve"},
      {"model", "question", "simulate"},
      {{"--curve", "", "Also give the survival at every step, with a simultaneous band"},
       {"--law", "", "Also give P(T = k) and the exit split"}},
      run};
}

}  // namespace sojourn::cli
