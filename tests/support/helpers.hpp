#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "sojourn/sojourn.hpp"

namespace sojourn::test {

bool contains(std::string_view text, std::string_view part);
std::size_t occurrences(std::string_view text, std::string_view part);

/// The message of the InputError that `action` throws, or "no error".
std::string error_of(const std::function<void()>& action);

/// |value / truth - 1|, without rounding the truth first. Zero if both are zero.
double relative_error(Probability value, const Rational& truth);
double relative_error(double value, double truth);

/// Whether `count` is within what chance explains. It is false for a right sampler once in 1e6.
bool plausible(BinomialCount count, double chance);

/// The walk that the body of a [walk] table describes.
Walk walk_from(const std::string& keys);

/// The same for the other tables.
Walk chain_from(const std::string& keys);
Walk landscape_from(const std::string& keys);

/// A scratch folder that is removed with this object.
class Folder {
 public:
  explicit Folder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ~Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;
  [[nodiscard]] std::string read(const std::filesystem::path& name) const;

 private:
  std::filesystem::path path_;
};

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs a shell command in the folder, with `sojourn` standing for the program under test.
Finished shell(const Folder& folder, const std::string& command);

}  // namespace sojourn::test
