// Experiments without a folder.
#pragma once

#include "study/validation.hpp"

namespace sojourn::test {

study::RunRecord run_in_memory(const study::Experiment& experiment);
study::Validation validate_in_memory(const study::Experiment& experiment);

}  // namespace sojourn::test
