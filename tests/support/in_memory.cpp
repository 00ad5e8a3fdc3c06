#include "support/in_memory.hpp"

#include "study/work/assembly.hpp"
#include "study/work/coordinator.hpp"
#include "study/work/worker.hpp"

namespace sojourn::test {
namespace {

template <typename Assemble>
auto carry_out(const study::Experiment& experiment, study::Purpose purpose, Assemble assemble) {
  const study::Agenda agenda = study::make_agenda(experiment, purpose, {}, {});
  study::Ledger ledger;
  study::Coordinator coordinator(agenda, ledger);
  study::work(coordinator, experiment, agenda, {});
  if (coordinator.failure()) std::rethrow_exception(coordinator.failure());
  return assemble(agenda, ledger);
}

}  // namespace

study::RunRecord run_in_memory(const study::Experiment& experiment) {
  return carry_out(experiment, study::Purpose::run, study::assemble_run);
}

study::Validation validate_in_memory(const study::Experiment& experiment) {
  return carry_out(experiment, study::Purpose::validate, study::assemble_validation);
}

}  // namespace sojourn::test
