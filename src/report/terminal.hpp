// Results as text for a terminal.
#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

#include "records/run.hpp"
#include "report/table.hpp"

namespace sojourn::report {

inline constexpr std::string_view first_return_remark =
    "  for the first return: the start lies on an exit, which counts only after a step\n";

void write_text(std::ostream& out, const ExactResult& result);
void write_text(std::ostream& out, const Estimate& estimate, const records::MachineFacts& machine);
void write_text(std::ostream& out, const LifetimeLaw& law);
void write_text(std::ostream& out, const EstimatedLaw& law);
void write_text(std::ostream& out, const Lifetime& lifetime, const LifetimeOptions& options);
TextTable lifetime_table(const Lifetime& lifetime, const LifetimeOptions& options);
void write_text(std::ostream& out, const records::WalkSummary& walk);
void write_text(std::ostream& out, const records::RunRecord& run);

/// Breaks a paragraph into lines that fit a terminal.
std::string wrap(std::string_view paragraph);

}  // namespace sojourn::report
