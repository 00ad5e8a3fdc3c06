#pragma once

#include <string>
#include <vector>

namespace sojourn::input {

/// What reproduces a run.
struct Provenance {
  std::string title;
  /// The file's name without its folder, and its text.
  std::string config_name;
  std::string config_text;
  /// The flags that overrode it, each as "--steps=30".
  std::vector<std::string> flags;
  std::string version;
  /// For an experiment: a hash of all that its results depend on, maps included.
  std::string digest{};
  /// The name of a model that a program gave in place of the config's; otherwise empty.
  std::string model{};

  /// Without the folders of absolute paths in flags, which stores before 0.3.0 have.
  [[nodiscard]] Provenance without_folders() const;
};

}  // namespace sojourn::input
