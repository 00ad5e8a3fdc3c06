#include "support/helpers.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/rational_math.hpp"
#include "input/config.hpp"
#include "stats/distributions.hpp"

namespace sojourn::test {

namespace fs = std::filesystem;

bool contains(std::string_view text, std::string_view part) { return occurrences(text, part) > 0; }

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

double relative_error(Probability value, const Rational& truth) {
  if (truth == Rational()) return value.is_zero() ? 0 : 1;
  const Rational ratio = to_rational(ExtFloat(value)) / truth;
  return to_ext_float(ratio < Rational(1) ? Rational(1) - ratio : ratio - Rational(1)).to_double();
}

double relative_error(double value, double truth) {
  return value == truth ? 0 : std::abs(value / truth - 1);
}

bool plausible(BinomialCount count, double chance) {
  constexpr double rounding = 1e-12;
  return stats::binomial_at_least(count, std::min(1.0, chance * (1 + rounding))) > 5e-7 &&
         stats::binomial_at_most(count, chance * (1 - rounding)) > 5e-7;
}

Walk walk_from(const std::string& keys) {
  return input::Config({"walk.toml", "[walk]\n" + keys}, {}, {.memory_limit = 1U << 30U}).walk();
}

Walk landscape_from(const std::string& keys) {
  return input::Config({"landscape.toml", "[landscape]\n" + keys}, {}, {.memory_limit = 1U << 30U})
      .walk(input::Horizon::optional);
}

Walk chain_from(const std::string& keys) {
  return input::Config({"chain.toml", "[chain]\n" + keys}, {}, {.memory_limit = 1U << 30U})
      .walk(input::Horizon::optional);
}

Folder::Folder(const fs::path& parent) {
  std::string pattern = parent / "sojourn-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw Error("cannot make a scratch folder");
  path_ = pattern;
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Folder::write(const fs::path& name, std::string_view bytes) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

std::string Folder::read(const fs::path& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(path_ / name, std::ios::binary).rdbuf();
  return bytes.str();
}

Finished shell(const Folder& folder, const std::string& command) {
  const std::string script = fmt::format(
      "cd '{}' && PATH='{}':$PATH && ( {}\n) >.out 2>.err </dev/null", folder.path().string(),
      fs::path(SOJOURN_PROGRAM).parent_path().string(), command);
  const int status = pclose(popen(script.c_str(), "r"));
  return {WEXITSTATUS(status), folder.read(".out"), folder.read(".err")};
}

}  // namespace sojourn::test
