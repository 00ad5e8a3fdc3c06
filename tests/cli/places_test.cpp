// Answers by place, and the figures, as files.

#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace sojourn::test {
namespace {

using Json = nlohmann::json;

const std::string grid =
    "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 4000000\ncellsize 30\nNODATA_value -9\n1 2 "
    "-9\n4 5 6\n";

}  // namespace

TEST_CASE("lifetime writes tables by place, with inf where walkers may live for ever") {
  const Folder folder;
  folder.write("w.toml",
               "[walk]\nmap = ['SX', '.#']\nmoves = [[1, 0], [0, 1]]\nboundary = 'block'\n");
  succeed(folder, "sojourn lifetime w.toml --out o");
  CHECK(folder.read("o/lifetime_by_start.csv")
            .starts_with("axis0,axis1,mean_lifetime,exit:trap,exit:never"));
  CHECK(contains(folder.read("o/lifetime_by_start.csv"), "\n0,0,inf,0.5,0.5"));
  CHECK(contains(folder.read("o/visits.csv"), "\n1,0,inf,0"));
}

TEST_CASE("lifetime leaves out what --only does not name") {
  const Folder folder;
  const std::string command =
      "sojourn lifetime --size 8x8 --moves knight --start 0,0 --json --only ";
  const Json mean = Json::parse(succeed(folder, command + "mean").out);
  CHECK(relative_error(mean.at("mean_lifetime"), 101338.0 / 51901) < 1e-14);
  CHECK_FALSE((mean.contains("exits") || mean.contains("variance") || mean.contains("hazard")));
  const Finished wrong = shell(folder, command + "median");
  CHECK(wrong.status == 2);
  CHECK(contains(wrong.err, "exit_means"));
}

TEST_CASE("a raster that is written lies over its input, and has its holes") {
  const Folder folder;
  folder.write("r.asc", grid);
  succeed(folder,
          "sojourn lifetime --resistance r.asc --mortality 0.25 --start 0,0 --out o --rasters");
  // Layers with different places are refused, so this reads the place back.
  const std::string shown =
      succeed(folder, "sojourn show --resistance o/mean_lifetime.tif --start 0,0").out;
  CHECK(contains(shown, "1 without data"));
  CHECK(contains(shown, "mean 4"));
  succeed(folder, "sojourn show --resistance r.asc --mortality o/deaths.tif --start 0,0");
  std::string moved = grid;
  folder.write("moved.asc", moved.replace(moved.find("500000"), 6, "500030"));
  CHECK(shell(folder, "sojourn show --resistance moved.asc --mortality o/deaths.tif --start 0,0")
            .status == 2);
  CHECK(shell(folder, "sojourn lifetime --size 9 --moves nearest --start 3 --out p --rasters")
            .status == 2);
}

TEST_CASE("each figure is a file that stands alone, and comes back from the JSON") {
  const Folder folder;
  folder.write("w.toml",
               "[walk]\nsize = [34, 202]\nmoves = 'king'\nstart = [5, 5]\nsteps = "
               "40\n[simulate]\nwalkers = 1000\n");
  succeed(folder, "sojourn run w.toml --out o");
  const std::string page = folder.read("o/report.html");
  CHECK_FALSE(contains(page, "patches"));
  CHECK(contains(page, "the mean lifetime is"));
  std::size_t files = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder.path() / "o/figures")) {
    CHECK(contains(folder.read(file.path()), "<svg xmlns=\"http://www.w3.org/2000/svg\""));
    ++files;
  }
  CHECK(files == occurrences(page, "<svg"));
  succeed(folder,
          "mkdir p && cp o/results.json p && sojourn report p && diff -r o/figures p/figures");
}

}  // namespace sojourn::test
