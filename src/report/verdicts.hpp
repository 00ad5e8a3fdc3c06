// Validations and audits, as pages and as text for a terminal.
#pragma once

#include <iosfwd>
#include <string>

#include "report/html.hpp"
#include "report/prose.hpp"
#include "study/audit.hpp"
#include "study/validation.hpp"

namespace sojourn::report {

Page validation_report(const study::Validation& validation);
Page audit_report(const study::Audit& audit);

void write_text(std::ostream& out, const study::Validation& validation);
void write_text(std::ostream& out, const study::Audit& audit);

std::string performance_in_latex(const study::Validation& validation);

// The parts that those share.

/// `subject` is what is being judged, and `units` what more of would settle a check.
Conclusion conclude(const study::Judgement& judgement, std::string_view subject,
                    std::string_view units);
/// A check's name, finding, p-value and verdict. `units` are what an inconclusive one needs more
/// of.
std::vector<std::string> check_row(const study::Check& check, std::string_view units);
/// Names a point of a validation.
std::string label_of(const study::Validation& validation, std::size_t point);
/// Those of single points.
void add_validation_figures(Page& page, const study::Validation& validation);
/// Error against cost, and error and coverage against each swept key.
void add_study_figures(Page& page, const study::Validation& validation);
void add_performance_tables(Page& page, const study::Validation& validation);
/// A paragraph that a paper could take as it is.
std::string describe_methods(const study::Validation& validation);

}  // namespace sojourn::report
