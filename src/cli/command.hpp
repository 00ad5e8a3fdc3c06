// What a command is, apart from how the command line is parsed.
#pragma once

#include <functional>
#include <map>
#include <set>

#include <string>
#include <string_view>
#include <vector>

#include "cli/interrupts.hpp"
#include "sojourn/model/walk.hpp"

namespace sojourn::cli {

enum class Status { done = 0, rejected = 1, bad_input = 2, failure = 3, no_answer = 4 };

struct Option {
  std::string flag;
  /// What follows the flag; empty for a switch.
  std::string value;
  std::string help;
};

/// The command line, sorted out but not yet checked.
struct Arguments {
  std::vector<std::string> files{};
  /// By flag. A switch has an empty value.
  std::map<std::string, std::string, std::less<>> options{};
  const Interrupts& interrupts;
  /// What follows each --set.
  std::vector<std::string> parameters{};
  /// The program's own model, if it has one.
  std::optional<Walk> walk{};
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  /// The config tables whose keys it takes as flags; "model" stands for all of model_tables.
  std::set<std::string, std::less<>> tables;
  /// Its own; those of Context come with every command.
  std::vector<Option> options;
  std::function<Status(const Arguments&)> run;
  /// What its words without a flag are.
  Option operand{"FILE", "", "A TOML config; - reads standard input"};
};

Command exact_command();
Command simulate_command();
Command lifetime_command();
Command run_command();
Command validate_command();
Command merge_command();
Command report_command();
Command audit_command();
Command show_command();

/// Adds the command line to the arguments and runs the command, or prints help or the version.
Status dispatch(const std::vector<Command>& commands, std::vector<std::string> words,
                Arguments arguments);

}  // namespace sojourn::cli
