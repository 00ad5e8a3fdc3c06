// Small inputs, each with its right answer or with a refusal whose remedy leads to it.
#pragma once

#include <string>

#include "support/helpers.hpp"

namespace sojourn::test {

struct Reading {
  /// The content of the file `f`.
  std::string file;
  /// What follows `sojourn`.
  std::string command;
  /// A JSON pointer, and its right value to four digits.
  std::string field;
  double value = 0;
  /// If the command is refused: words of the error, and the flags that it advises.
  std::string cause{};
  std::string remedy{};
};

/// With no field, there is only the refusal.
void check_reading(const Folder& folder, const Reading& reading);

}  // namespace sojourn::test
