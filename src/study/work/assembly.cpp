#include "study/work/assembly.hpp"

#include "sojourn/core/error.hpp"

namespace sojourn::study {

void estimate_from_sums(const Experiment& experiment, const Agenda& agenda, Ledger& ledger,
                        const Execution& execution,
                        std::chrono::steady_clock::time_point deadline) {
  const std::size_t points = agenda.items.size();
  for (std::size_t i = 0; i < points && std::chrono::steady_clock::now() < deadline; ++i) {
    const std::size_t point = i == 0 ? agenda.featured : i <= agenda.featured ? i - 1 : i;
    const Item& item = agenda.items[point];
    if (ledger.is_settled(item.estimate) || !ledger.has_sums(item.streams)) continue;
    const Job job = job_for(experiment, agenda.purpose, point);
    if (make_item(experiment, agenda.purpose, job).estimate != item.estimate)
      throw InputError("the config or a map no longer gives the walk that was sampled");
    const auto stored = [&](const simulate::Order& order, const simulate::Drawer&, Meter&) {
      return ledger.supply(item.streams, order);
    };
    try {
      ledger.record(
          {item.estimate, simulate::run_method(job.walk, job.options, {execution, stored}, true)});
    } catch (const Cancelled&) {
      Meter(execution, 0).advance(0);  // unless a stop was asked for, there were too few sums
    }
  }
}

RunRecord assemble_run(const Agenda& agenda, const Ledger& ledger) {
  RunRecord run{agenda.provenance, agenda.sweep, {}, agenda.featured, agenda.walk, {}, false, {}};
  for (const Item& item : agenda.items) {
    run.points.push_back(compare(ledger.find<simulate::Outcome>(item.estimate),
                                 ledger.find<Solution>(item.solution)));
    run.partial = run.partial || !run.points.back().finished;
  }
  if (const auto* details = ledger.find<Details>(agenda.details)) {
    run.details = *details;
  } else {
    run.partial = true;
  }
  return run;
}

Validation assemble_validation(const Agenda& agenda, const Ledger& ledger) {
  Validation result{
      agenda.provenance, agenda.sweep, agenda.replications, {}, {{}, agenda.false_alarm_rate}, {}};
  for (const Item& item : agenda.items) {
    const auto* prepared = ledger.find<ValidatedPoint>(item.solution);
    ValidatedPoint point = prepared != nullptr ? *prepared : ValidatedPoint{};
    if (prepared != nullptr) {
      for (const simulate::Sum& sum :
           ledger.supply(item.streams, order_of_runs(agenda.replications)).sums)
        add_runs(point, std::get<simulate::Runs>(sum), item.seed);
    }
    result.partial = result.partial || point.replications.size() < agenda.replications;
    if (point.replications.size() < 2) break;
    result.points.push_back(std::move(point));
  }
  judge(result);
  return result;
}

}  // namespace sojourn::study
