// PRISM's language, with the meanings that its manual gives.

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace sojourn::test {
namespace {

Walk prism_from(const std::string& model, const std::string& property) {
  const Folder folder;
  folder.write("m.prism", model);
  return read_walk(folder.write(
      "a.toml",
      fmt::format("[process]\nprism = 'm.prism'\n[question]\nproperty = '{}'", property)));
}

/// It checks that walkers agree.
double value_of(const std::string& model, const std::string& property) {
  CAPTURE(model, property);
  const Walk walk = prism_from(model, property);
  const Property asked = walk.property().value();
  const double value =
      exact_survival(walk, {.exit = asked.exit, .statistic = asked.statistic}).survival.to_double();
  const Estimate estimate = simulate_survival(walk, {.walkers = 4000,
                                                     .confidence = Confidence(1 - 1e-7),
                                                     .exit = asked.exit,
                                                     .statistic = asked.statistic});
  CHECK(estimate.interval.lower.to_double() <= value * (1 + 1e-9));
  CHECK(estimate.interval.upper.to_double() >= value * (1 - 1e-9));
  return value;
}

bool is_near(double value, double truth) { return relative_error(value, truth) < 1e-10; }

const std::string die =
    "dtmc\nmodule m\nx : [0..3];\n[throw] x=0 -> 1/2 : (x'=1) + 1/6 : (x'=2) + 1/3 : true;\n[] x=2 "
    "-> (x'=3);\nendmodule\n"
    "label \"one\" = x=1;\nrewards \"throws\" [throw] true : 1; endrewards\nrewards x>0 : 2; x=3 : "
    "1; endrewards\n";

}  // namespace

TEST_CASE("each kind of property has PRISM's value") {
  CHECK(is_near(value_of(die, R"(P=? [ F "one" ])"), 0.75));
  CHECK(is_near(value_of(die, "P=? [ F<=2 x=1 ]"), 2.0 / 3));
  CHECK(is_near(value_of(die, "P=? [ F<2 x=1 ]"), 0.5));
  CHECK(is_near(value_of(die, "P=? [ x!=2 U[0,2] x>=2 ]"), 2.0 / 9));
  CHECK(value_of(die, "P=? [ x!=2 U x=3 ]") == 0);
  CHECK(is_near(value_of(die, "P=? [ G x<2 ]"), 0.75));
  CHECK(is_near(value_of(die, "P=? [ G<=1 x<2 ]"), 5.0 / 6));
  CHECK(value_of(die, R"(P=? [ F "init" ])") == 1);
  CHECK(value_of(die, R"(P=? [ F "deadlock" ])") == 1);
  CHECK(is_near(value_of(die, R"(R{"throws"}=? [ F x>0 ])"), 1.5));
  CHECK(is_near(value_of(die, "R{2}=? [ C<=2 ]"), 4.0 / 3));
  CHECK(is_near(value_of(die, "T=? [ F x=1 | x=3 ]"), 1.75));
  // The target is missed with a chance above 0.
  CHECK(std::isinf(value_of(die, "R=? [ F x=1 ]")));
}

TEST_CASE("modules are composed as in PRISM") {
  // In a DTMC, each enabled command has the same chance, and so has each combination under an
  // action.
  const std::string overlapping =
      "dtmc\nmodule a x : [0..3]; [] x=0 -> (x'=1); [s] x=0 -> (x'=2); [s] x=0 -> 0.5 : (x'=2) + "
      "0.5 : (x'=3); endmodule\n"
      "module b y : bool; [s] true -> (y'=true); [s] !y -> true; endmodule";
  CHECK(is_near(value_of(overlapping, "P=? [ F x=1 ]"), 0.2));
  CHECK(is_near(value_of(overlapping, "P=? [ F x=3 & y ]"), 0.1));
  // Rates multiply, a formula is renamed with its module, and / never rounds.
  const std::string rates =
      "ctmc\nconst k = 7; const j = 3; formula idle = x=0; global g : [0..2];\n"
      "module a x : [0..1]; [go] idle -> k/2 : (x'=1); [] x=1 & g=0 -> 1 : (g'=mod(-1, 3)); "
      "endmodule\nmodule b = a [x=y, k=j] endmodule";
  CHECK(is_near(value_of(rates, "T=? [ F x+y=2 ]"), 4.0 / 21));
  CHECK(is_near(value_of(rates, "P=? [ F<=0.1 y=1 ]"), -std::expm1(-0.525)));
  CHECK(is_near(value_of(rates, "T=? [ F g=2 ]"), 4.0 / 21 + 0.5));
  // With this many combinations, each module draws its own choice.
  std::string coins =
      "dtmc\nmodule m0 c0 : [0..3]; [toss] c0=0 -> 1/2 : (c0'=1) + 1/3 : (c0'=2) + 1/6 : (c0'=3); "
      "endmodule\n";
  for (int i = 1; i < 4; ++i) coins += fmt::format("module m{0} = m0 [c0=c{0}] endmodule\n", i);
  CHECK(is_near(value_of(coins, "P=? [ F c0=1 & c3=2 ]"), 1.0 / 6));
  CHECK(is_near(value_of("dtmc\nmodule m n : int; b : bool; [] n<9 -> 0.5 : (n'=n+1) + 0.5 : "
                         "(b'=false); endmodule\ninit n=7 & b endinit",
                         "P=? [ b U n=9 ]"),
                0.25));
}

TEST_CASE("a model that stops iterative solvers early gets its true values") {
  const std::string model =
      "dtmc\nmodule m x : [-60..60] init 0;\n[] x=0 -> 0.3 : (x'=1) + 0.7 : (x'=-1);\n"
      "[] x!=0 & x>-60 & x<60 -> 0.5 : (x'=x>0 ? x+1 : x-1) + 0.5 : (x'=0);\nendmodule";
  const Walk walk = prism_from(model, "P>=0.3001 [ F x=60 ]");
  const ExactResult result = exact_survival(walk, {.exit = walk.property()->exit});
  CHECK(is_near(result.survival.to_double(), 0.3));
  CHECK(result.property->holds(result.bounds().first, result.bounds().second) == false);
}

TEST_CASE("what is not read of PRISM's language is refused by name, with its line") {
  const auto refusal = [](const std::string& model, const std::string& property = "P=? [ F x=1 ]") {
    return error_of([&] {
      const Walk walk = prism_from(model, property);
      exact_survival(walk, {.exit = walk.property()->exit});
    });
  };
  const std::string module = "\nmodule m x : [0..2]; [] x=0 -> (x'=1); endmodule\n";
  for (const auto& [model, words] : std::vector<std::pair<std::string, std::string>>{
           {"mdp" + module, "m.prism:1: a model of the kind mdp"},
           {module, "does not name its kind"},
           {"dtmc" + module + "system m endsystem", "m.prism:3: system"},
           {"dtmc" + module + "init x<2 endinit",
            "m.prism:3: init ... endinit with more than one initial state"},
           {"dtmc const N;\nmodule m x : [0..N]; endmodule", "--set N=VALUE"},
           {"dtmc const int N = 5/2;\nmodule m x : [0..N]; endmodule", "declared as an int"},
           {"dtmc formula f = f;\nmodule m x : [0..2]; [] f -> true; endmodule",
            "in terms of itself"},
           {"dtmc" + module + "module n y : bool; [] y -> (x'=2); endmodule",
            "m.prism:3: x belongs to the module m"},
           {"dtmc" + module + "module n = m [a=b] endmodule", "must give it a new name"},
           {"dtmc\nmodule m x : [0..2];\n[] true -> (x'=x+2); endmodule",
            "m.prism:3: the event \"[]\" sets x to 4, outside its range"},
           {"dtmc\nmodule m x : [0..2];\n[] true -> 0.5 : (x'=1) + 0.4 : true; endmodule",
            "m.prism:3: the probabilities of this command do not add up to 1, in the state x=0"},
           {"dtmc\nmodule m x : [0..2]; [] " + std::string(100, '(') + "true -> true; endmodule",
            "nesting"}}) {
    CAPTURE(model, refusal(model));
    CHECK(contains(refusal(model), words));
  }
  for (const auto& [property, words] : std::vector<std::pair<std::string, std::string>>{
           {"S=? [ x=1 ]", "operator S"},
           {"R=? [ I=2 ]", "I=t"},
           {"P=? [ F[1,2] x=1 ]", "interval"},
           {"P=? [ x=0 U>=2 x=1 ]", "interval"},
           {"filter(max, P=? [ F x=1 ])", "filter"},
           {"P=? [ F P>0.5 [ F x=1 ] ]", "nested"},
           {"P=? [ F G x=1 ]", "nested"},
           {"P=? [ F x=1 ] / 2", "nested"},
           {"P=? [ X x=1 ]", "operator X"},
           {"P=? [ F<=1.5 x=1 ]", "whole number"},
           {R"(P=? [ F "on" ])", R"(Did you mean "one")"}}) {
    CAPTURE(property, refusal(die, property));
    CHECK(contains(refusal(die, property), words));
  }
}

TEST_CASE("a model in the place of a config, and a formula without quotes, get their remedies") {
  const Folder folder;
  CHECK(contains(shell(folder, "sojourn exact m.prism m.props").err, "--properties"));
  folder.write("a.toml", "[process]\nevents = [{ name = 'bind', rate = k * C }]");
  CHECK(contains(shell(folder, "sojourn exact a.toml").err, "formulas need quotes"));
}

TEST_CASE("a report lists the commands of a model in PRISM's language") {
  const Folder folder;
  folder.write(
      "m.prism",
      "dtmc\nmodule a x : [0..1];\n[] x<1 -> 0.5 : (x'=1) // up\n  + 0.5 : true;\nendmodule\n"
      "module b = a [x=y] endmodule");
  folder.write("a.toml",
               "[process]\nprism = 'm.prism'\n[question]\nproperty = 'P=? [ F<=3 x=y+1 ]'");
  succeed(folder, "sojourn run a.toml --walkers 1000 --out r");
  const std::string page = folder.read("r/report.html");
  CHECK(contains(page, "[] x&lt;1 -&gt; 0.5 : (x"));
  CHECK(contains(page, "=1) + 0.5 : true<"));
  CHECK(contains(page, "as a, with y for x"));
}

TEST_CASE("the program takes properties by name, by number and as text") {
  const Folder folder;
  folder.write("m.prism",
               "dtmc\r\nconst double p; const bool fair;\r\nmodule m x : [0..2]; [] x=0 -> (fair ? "
               "0.5 : p) : (x'=1) + (fair ? 0.5 : 1-p) : (x'=2); endmodule");
  folder.write("m.props",
               "const int T;\n// none ends with a semicolon\nS=? [ x=1 ]\n\"soon\": P=? [ F<=T x=1 "
               "]\nP>0.25 [ F x=1 ]\nT=? [ F x=1 ]");
  const std::string keys =
      " --json --prism m.prism --properties m.props --set p=0.25,fair=false --set T=3 --property ";
  const auto json = [&](const std::string& command, const std::string& property) {
    return nlohmann::json::parse(succeed(folder, "sojourn " + command + keys + property).out);
  };
  CHECK(json("exact", "soon").at("value") == 0.25);
  CHECK(json("exact --curve", "2").at("curve").at(3).at("survival") == 0.75);
  CHECK(json("simulate --curve --walkers 100", "2").at("curve").size() == 4);
  CHECK(json("simulate --walkers 1000 --confidence 0.9999999", "3").at("holds").is_null());
  CHECK(json("simulate --walkers 1000", "'P<0.9 [ F x=1 ]'").at("holds") == true);
  CHECK(json("exact", "'P>=1 [ F x>0 ]'").at("holds") == true);
  CHECK(json("exact", "4").at("value") == "inf");
  CHECK(json("lifetime", "soon").at("exits").at("never") == 0.75);
  CHECK(contains(shell(folder, "sojourn exact" + keys + "1").err, "m.props:3: the operator S"));
  CHECK(contains(shell(folder, "sojourn exact" + keys + "son").err, R"(Did you mean "soon")"));
  CHECK(contains(shell(folder, "sojourn exact --set q=1" + keys + "soon").err, R"("q")"));
}

}  // namespace sojourn::test
