// The tables and figures of a simulation study.

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace sojourn::test {
namespace {

using Row = std::map<std::string, std::string>;

/// For a file without quotes.
std::vector<Row> rows_of(const std::string& csv) {
  const std::vector<std::string_view> lines = split(trim(csv), '\n');
  const std::vector<std::string_view> names = split(trim(lines[0]), ',');
  std::vector<Row> rows;
  for (const std::string_view line : std::span(lines).subspan(1)) {
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; const std::string_view cell : split(trim(line), ','))
      row[std::string(names.at(i++))] = cell;
  }
  return rows;
}

/// By the formulas of Morris, White and Crowther (2019), table 6, which rsimsum uses.
std::map<std::string, double> measures_from(const std::vector<Row>& runs) {
  const auto n = static_cast<double>(runs.size());
  const auto sum = [&](const auto& term) {
    double total = 0;
    for (const Row& run : runs)
      total += term([&](const char* name) { return std::stod(run.at(name)); });
    return total;
  };
  const double truth = std::stod(runs[0].at("truth"));
  const double mean = sum([](auto at) { return at("survival"); }) / n;
  const double empirical =
      std::sqrt(sum([&](auto at) { return std::pow(at("survival") - mean, 2); }) / (n - 1));
  const double mse = sum([&](auto at) { return std::pow(at("survival") - truth, 2); }) / n;
  const double of_mse = std::sqrt(
      sum([&](auto at) { return std::pow(std::pow(at("survival") - truth, 2) - mse, 2); }) /
      (n * (n - 1)));
  const double variance = sum([](auto at) { return std::pow(at("standard_error"), 2); }) / n;
  const double of_variance =
      sum([&](auto at) { return std::pow(std::pow(at("standard_error"), 2) - variance, 2); }) /
      (n - 1);
  const double width = sum([](auto at) { return at("upper") - at("lower"); }) / n;
  const double of_width =
      sum([&](auto at) { return std::pow(at("upper") - at("lower") - width, 2); }) / (n - 1);
  const double coverage =
      sum([&](auto at) { return at("lower") <= truth && truth <= at("upper") ? 1 : 0; }) / n;
  return {{"bias", mean / truth - 1},
          {"bias_mcse", empirical / std::sqrt(n) / truth},
          {"empirical_se", empirical / truth},
          {"empirical_se_mcse", empirical / std::sqrt(2 * (n - 1)) / truth},
          {"reported_se", std::sqrt(variance) / truth},
          {"reported_se_mcse", std::sqrt(of_variance / (4 * n * variance)) / truth},
          {"rmse", std::sqrt(mse) / truth},
          {"rmse_mcse", of_mse / (2 * std::sqrt(mse)) / truth},
          {"width", width / truth},
          {"width_mcse", std::sqrt(of_width / n) / truth},
          {"coverage", coverage},
          {"coverage_mcse", std::sqrt(coverage * (1 - coverage) / n)},
          {"walker_steps", sum([](auto at) { return at("walker_steps"); }) / n}};
}

const std::string ruin = "[walk]\nsize = [9]\nmoves = 'nearest'\nstart = [3]\nsteps = 20\n";

}  // namespace

TEST_CASE("the performance table follows from the replications, also at equal cost") {
  const Folder folder;
  folder.write("a.toml", ruin +
                             "[simulate]\nmethod = ['plain', 'importance', 'splitting', 'auto']\n" +
                             GENERATE(as<std::string>(), "walkers = 512", "max_steps = 30_000"));
  CHECK(shell(folder, "sojourn validate a.toml --replications 60 --out r").status == 4);
  const std::vector<Row> runs = rows_of(folder.read("r/replications.csv"));
  const std::vector<Row> table = rows_of(folder.read("r/performance.csv"));
  REQUIRE(table.size() == 4);
  CHECK((table[3].at("method") == "auto" && table[3].at("method_used") != "auto"));
  for (std::ptrdiff_t first = 0; const Row& row : table) {
    for (const auto& [name, wanted] :
         measures_from({runs.begin() + first, runs.begin() + first + 60})) {
      CAPTURE(row.at("method"), name, row.at(name), wanted);
      CHECK(std::abs(std::stod(row.at(name)) - wanted) <= 1e-6 * std::abs(wanted) + 1e-13);
    }
    CHECK(std::stod(row.at("seconds")) > 0);
    first += 60;
  }
}

TEST_CASE("validate takes the replications that a verdict needs") {
  const Folder folder;
  folder.write("a.toml", ruin + "[simulate]\nwalkers = 64\nconfidence = 0.99");
  const auto found =
      nlohmann::json::parse(succeed(folder, "sojourn validate a.toml --out r --json").out);
  CHECK((found.at("verdict") == "passed" && found.at("replications") > 2000));
}

TEST_CASE("the keys of cases are columns, and users' text stays text in LaTeX") {
  const Folder folder;
  folder.write("a.toml", ruin + R"([simulate]
walkers = 64
[[sweep.cases]]
name = '\input{x} 50% & $λ_1^2$'
kill = 0.1
[[sweep.cases]]
name = 'short'
steps = 5
method = 'auto'
)");
  succeed(
      folder,
      "sojourn run a.toml --out r; sojourn validate a.toml --replications 3 --out r; test $? = 4");
  const std::vector<Row> table = rows_of(folder.read("r/performance.csv"));
  CHECK((table.at(0).at("kill") == "0.1" && table.at(1).at("steps") == "5"));
  CHECK(rows_of(folder.read("r/results.csv")).at(1).at("method") == "auto");
  CHECK(contains(folder.read("r/performance.tex"),
                 R"(\texttt{\char92}input\{x\} 50\% \& \$(U+03BB)\_1)"));
}

TEST_CASE("a sweep's figure has every series, and its report begins with the answer") {
  const Folder folder;
  folder.write(
      "a.toml",
      ruin +
          "[simulate]\nwalkers = 2048\nmethod = ['plain', 'importance']\n"
          "[sweep]\nsteps = [10, 20, 30, 40, 50]\nkill = [0, 0.01]\nsize = [[7], [9], [11], [13]]");
  succeed(folder, "sojourn run a.toml --out r");
  const std::string figure = succeed(folder, "cat r/figures/*-sweep.svg").out;
  CHECK(occurrences(figure, "size = [") == 8);
  CHECK(occurrences(figure, "stroke=\"#0072b2\" stroke-width=\"1.5\"/>") == 5 * 8 + 1);
  const std::string page = folder.read("r/report.html");
  CHECK(page.find("The chance of surviving 20 steps is 0.") < page.find("The simulation agrees"));
  CHECK(contains(page, "As steps goes from 10 to 50, it falls"));
}

}  // namespace sojourn::test
