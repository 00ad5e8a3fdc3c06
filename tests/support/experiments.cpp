#include "support/experiments.hpp"

#include <fmt/format.h>

#include "support/catch.hpp"

namespace sojourn::test {

std::string knight_config(const std::string& rest) {
  return "[walk]\nsize = [8, 8]\nmoves = 'knight'\nstart = [3, 3]\nsteps = 40\n[simulate]\n" + rest;
}

Finished succeed(const Folder& folder, const std::string& command) {
  Finished done = shell(folder, command);
  INFO(command << '\n' << done.err);
  REQUIRE(done.status == 0);
  return done;
}

Finished escape_rejection(const Folder& folder, const std::string& command) {
  return succeed(folder, R"(sojourn() { command sojourn "$@" || test $? = 4; }; )" + command);
}

std::string without_run(const Folder& folder, const std::string& file) {
  const std::string text = folder.read(file);
  const std::size_t run = text.rfind("\n  \"run\": ");
  REQUIRE(run != std::string::npos);
  return text.substr(0, run);
}

std::string results_in(const Folder& folder, const std::string& results) {
  return without_run(folder, results + "/results.json");
}

std::uint64_t walkers_drawn(const Folder& folder, const std::string& results) {
  const std::string text = folder.read(results + "/results.json");
  const std::string key = "\"walkers_drawn\":";
  return std::stoull(text.substr(text.rfind(key) + key.size()));
}

std::string await_sums(const std::string& results) {
  return fmt::format(
      "for i in $(seq 3000); do grep -Eqs ' sum .{{1,50}}]],.0,' {}/store/*.journal && break; "
      "sleep 0.02; done",
      results);
}

// Open MPI does not free all that it allocates.
std::string mpirun(int ranks, const std::string& program) {
  return fmt::format(
      "env ASAN_OPTIONS=detect_leaks=0 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
      "mpirun --oversubscribe -n {} {}",
      ranks, program);
}

}  // namespace sojourn::test
