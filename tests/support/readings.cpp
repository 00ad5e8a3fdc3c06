#include "support/readings.hpp"

#include <nlohmann/json.hpp>

#include "support/catch.hpp"

namespace sojourn::test {

void check_reading(const Folder& folder, const Reading& reading) {
  CAPTURE(reading.file, reading.command, reading.cause, reading.remedy);
  folder.write("f", reading.file);
  if (!reading.cause.empty()) {
    const Finished refused = shell(folder, "sojourn " + reading.command);
    CAPTURE(refused.err);
    CHECK(refused.status == 2);
    CHECK(contains(refused.err, reading.cause));
  }
  if (reading.field.empty()) return;
  const Finished done = shell(folder, "sojourn " + reading.command + " --json " + reading.remedy);
  CAPTURE(done.err);
  CHECK(done.status == 0);
  if (done.status != 0) return;
  const double found =
      nlohmann::json::parse(done.out).at(nlohmann::json::json_pointer(reading.field));
  CAPTURE(found, reading.value);
  CHECK(std::abs(found - reading.value) <= 1e-4 * reading.value);
}

}  // namespace sojourn::test
