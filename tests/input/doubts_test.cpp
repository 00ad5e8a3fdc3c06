// A reader takes the only plausible reading, or names the key that decides.

#include <fmt/format.h>

#include "input/lifetimes.hpp"
#include "model/lattice/grid.hpp"
#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace sojourn::test {
namespace {

/// What a reader gave, then its notes; or its error.
std::string outcome(const std::function<std::string(const Notify&)>& read) {
  std::string notes;
  try {
    const std::string result = read([&](const std::string& note) { notes += " | " + note; });
    return result + notes;
  } catch (const InputError& error) {
    return std::string("error | ") + error.what();
  }
}

/// With no `remark`, there must be none.
void check(const std::string& found, const std::string& result, const std::string& remark) {
  CAPTURE(found, remark);
  CHECK(found.substr(0, found.find(" | ")) == result);
  CHECK((remark.empty() ? !contains(found, " | ") : contains(found, remark)));
}

std::string walls_of(const Map& map) {
  std::string text;
  for (std::size_t cell = 0; cell < map->cells.size(); ++cell) {
    if (cell > 0 && cell % static_cast<std::size_t>(map->columns) == 0) text += '/';
    text += map->cells[cell] == model::wall_cell ? '#' : '.';
  }
  return text;
}

const std::string grey_image = "P2 3 1 255 0 205 254\n";

}  // namespace

TEST_CASE("labels around a grid are told from its cells") {
  const auto [text, layout, result, remark] =
      GENERATE(table<std::string, CsvLayout, std::string, std::string>({
          {",7,8,9\n4,1,0,1\n5,0,1,1\n", {}, ".#./#..", ""},
          {"y,10.5,11,11.5\n60,1,0,1\n59,0,1,1\n58,1,1,1\n", {}, ".#./#../...", ""},
          {"\"1\",1,0\n\"2\",0,1\n", {}, ".#/#.", ""},
          {"0,1,0\n1,0,1\n2,1,1\n", {}, ".#/#./..", ""},
          {"0,1,0\n1,0,1\n2,1,1\n", {.row_names = false}, "#.#/.#./...", "all free cells"},
          {"5,6,7,8\n1,0,1,1\n", {}, "error", "header = true or false"},
          {"5,6,7,8\n1,0,1,1\n", {.header = true}, ".#..", ""},
          {"9,1,1\n9,0,1\n", {.header = false, .row_names = true}, "../#.", ""},
          {"# made by NumPy\n1 0\n0 1\n# its footer\n", {}, ".#/#.", ""},
          {"#REF!,1\n0,1\n", {}, "error", "grid:1: \"#REF!\""},
          {"1,1\n####,1\n", {}, "error", "grid:2: \"####\""},
          {"1,1,50,1\n1,0,50,1\n", {}, "..../.#..", "[landscape]"},
          {"0 1 1\n0 2 1\n1 2 1\n2 3 1\n", {}, "error", "[chain]"},
          {"x,y,z\n1,1,0\n1,2,1\n", {}, "error", "a table of points"},
          {grey_image, {}, "#..", ""},
          {"P2 3 1 255 0 100 255\n", {}, "##.", ""},
      }));
  const Folder folder;
  const auto read = [&, text = text, layout = layout](const Notify& notify) {
    return walls_of(read_map(folder.write("grid", text), {}, {layout, notify}));
  };
  check(outcome(read), result, remark);
}

TEST_CASE("a mark that may separate thousands is asked about") {
  const auto [text, layout, result, remark] =
      GENERATE(table<std::string, CsvLayout, std::string, std::string>({
          {"\"1,500\",7\n", {}, "error", "decimal = "},
          {"\"1,500\",7\n", {.decimal = DecimalMark::point}, "1500", ""},
          {"1,500;7\n", {.decimal = DecimalMark::comma}, "1.5", ""},
          {"1,500;7,5\n", {}, "1.5", ""},
          {"1.500;7\n", {}, "error", "decimal = "},
          {"1.500,7\n", {}, "1.5", ""},
          {"1.500,25;7\n", {}, "1500.25", ""},
          {"\"1,500.25\",7\n", {}, "1500.25", ""},
      }));
  const Folder folder;
  const auto read = [&, text = text, layout = layout](const Notify& notify) {
    return fmt::format("{}", read_raster(folder.write("grid", text), {layout, notify})->values[0]);
  };
  check(outcome(read), result, remark);
}

TEST_CASE("a ROS map follows its YAML file") {
  const Folder folder;
  folder.write("maps/floor.pgm", grey_image);
  const auto read = [&](const std::string& keys) {
    return outcome([&](const Notify& notify) {
      return walls_of(read_map(
          folder.write("maps/floor.yaml",
                       "image: floor.pgm\norigin: [0, 0, 0]\noccupied_thresh: 0.65\n" + keys),
          {}, {.notify = notify}));
    });
  };
  check(read("free_thresh: 0.196"), "##.", "");
  check(read("free_thresh: 0.25 # as in ROS 2"), "#..", "");
  check(read("free_thresh: 0.196\nnegate: 1"), ".##", "");
  check(read("free_thresh: 19"), "error", "floor.yaml:4: free_thresh");
  check(read("free_thresh: [0.1"), "error", "not valid YAML");

  // The store has the image too.
  read("free_thresh: 0.25");
  folder.write("a.toml",
               "[walk]\nmap = 'maps/floor.yaml'\nmoves = 'king'\nstart = 'uniform'\nsteps = "
               "2\n[simulate]\nwalkers = 2e7");
  succeed(folder,
          "for i in 1 2; do sojourn run a.toml --shard $i/2 --out $i || exit; done; rm -r maps; "
          "sojourn merge 1 2 --out all");
}

TEST_CASE("no walker of an audit is lost or miscounted") {
  const auto [text, result, remark] = GENERATE(table<std::string, std::string, std::string>({
      {"lifetime\n#DIV/0!\n3\n", "error", "t.csv:2: \"#DIV/0!\""},
      {"lifetime\nNA\n3\n", "error", "t.csv:2: \"NA\""},
      {"NA\n3\n", "error", "t.csv:1: \"NA\""},
      {"lifetime\n3\nTRUE\n", "error", "\"TRUE\" is not a lifetime"},
      {"lifetime\n3\n200%\n", "error", "\"200%\" is not a lifetime"},
      {"lifetime\n3\n\"\"\n1\n", "error", "t.csv:3: this empty row"},
      {"3\n1\n# footer\n", "31", ""},
      {"walker,name,lifetime\n#N/A,a,3\n2,b,1\n", "31", "column 3"},
      {"id,note,lifetime\n1,\"two\nlines\",3\n2,5\" tall,1\n", "31", "column 3"},
      {"note,lifetime\na,1\n\"open,3\nb,1\n", "error", "t.csv:3: a quote opens"},
      {"lifetime,0\n1,2\n3,1\n", "113", "counts from column 2"},
      {"T,size\n1,2\n3,1\n", "113", "counts from column 2"},
      {"T,size\n1,8\n1,8\n", "11", "each row as one walker"},
      {"n,lifetime\n1,3\n2,3\n", "33", "each row as one walker"},
      {"T,deaths\n1,2\n2,5\n3,1\n", "error", "--counts"},
      {"lifetime,count\n1,\"2,000\"\n", "error", "may mark decimals or thousands"},
      {"lifetime;count\n1;2.000\n", "error", "may mark decimals or thousands"},
  }));
  const Folder folder;
  const auto read = [&, text = text](const Notify& notify) {
    std::string seen;
    input::read_lifetimes(
        {.path = folder.write("t.csv", text), .column = {}, .horizon = 4, .notify = notify},
        [&](std::uint64_t value, std::optional<std::uint64_t> count) {
          seen.append(count.value_or(1), static_cast<char>('0' + value));
        });
    return seen;
  };
  check(outcome(read), result, remark);
}

TEST_CASE("the commands say what they leave aside, and take ordinary input") {
  const Folder folder;
  const std::string grid = "ncols 2\nnrows 1\ncellsize 1\nyllcorner 0\nxllcorner ";
  folder.write("here.asc", grid + "0\n1 1\n");
  folder.write("there.asc", grid + "500\n0.5 0.5\n");
  folder.write("long.toml", "[walk]\nsize = [9]\nmoves = [[0]]\nstart = [0]\nsteps = 1\nkill = 0." +
                                std::string(300, '9'));
  folder.write("edges.csv", "7,8,9\na,b,\"1,000\"\n\"two\nlines\",b,1\na,c,3000\n");
  folder.write("matrix.csv", "5,9\n0.5,0.5\n0,1\n");
  const std::string line = " --size 20 --moves nearest --start 10 --steps 3";
  const auto [command, status, message] = GENERATE_COPY(table<std::string, int, std::string>({
      {"sojourn exact --map here.asc --kill-map there.asc --moves 0,0 --start 0,0 --steps 1", 2,
       "elsewhere on Earth"},
      {"gzip there.asc; sojourn exact --kill-map there.asc.gz --moves 0,0 --start 0,0 --steps 1", 0,
       "S(1) = 0.5"},
      {"gzip <there.asc | head -c 30 >cut.gz; sojourn show --kill-map cut.gz --moves king", 2,
       "cut short"},
      {"sojourn exact long.toml", 0, "S(1) = 1e-300"},
      {"sojourn exact --edges edges.csv --header --weight-column 9 --decimal . --start a --steps 1 "
       "--exit b",
       0, "= 0.25"},
      {"sojourn exact --matrix matrix.csv --header --start 5 --steps 1", 0, "S(1) = 0.5"},
      {"sojourn simulate --method importance --walkers 200 --interval wilson" + line, 0,
       "interval is ignored"},
      {"sojourn simulate --walkers 200 --population 7" + line, 0, "population is ignored"},
      {"sojourn show --json --walls '[[11]]'" + line + " | tr -d ' '", 0, "\"count\":\"19\""},
      {"sojourn exact --walls '[[21]]'" + line, 2, "[21]"},
      {"sojourn show --size 9999 --moves nearest --start 0 --json", 0, "\"count\":\"9999\""},
  }));
  const Finished done = shell(folder, command);
  CAPTURE(command, done.out, done.err);
  CHECK(done.status == status);
  CHECK(contains(done.out + done.err, message));
}

TEST_CASE("a printed decay rate is within the bound beside it") {
  const std::string out =
      succeed(Folder(), "sojourn lifetime --bounds 1:9 --moves nearest --start 3").out;
  const std::size_t row = out.find("decay rate");
  const double shown = std::stod(out.substr(row + 10));
  CHECK(std::abs(shown - 0.95105651629515357) <=
        std::stod(out.substr(out.find("below", row) + 5)));  // cos(pi / 10)
}

}  // namespace sojourn::test
