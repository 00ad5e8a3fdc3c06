#pragma once

#include "study/work/desk.hpp"

namespace sojourn::study {

/// Works for the desk on this process's threads, until all is done or the desk is halted. It throws
/// nothing: a failure or a stop request halts the desk.
void work(Desk& desk, const Experiment& experiment, const Agenda& agenda,
          const Execution& execution);

}  // namespace sojourn::study
