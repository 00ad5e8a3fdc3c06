#include <fmt/format.h>
#include <png.h>

#include "core/text.hpp"
#include "input/maps/formats.hpp"
#include "model/lattice/lattice.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace sojourn::test {
namespace {

using namespace std::string_literals;

const input::FileContext context{.memory_limit = 1U << 30U, .name = "m"};

/// Rows between slashes: . free, # wall, and a kill chance or X for a trap.
std::string draw(const Map& map) {
  std::string text;
  for (std::int64_t row = 0; row < map->rows; ++row) {
    if (row > 0) text += '/';
    for (std::int64_t column = 0; column < map->columns; ++column) {
      const model::CellType type = map->at({row, column});
      text += type < model::first_trap ? std::string(1, ".#"[type])
              : map->kills.empty()     ? "X"
                                       : fmt::format("({})", map->kills[type - model::first_trap]);
    }
  }
  return text;
}

std::string draw(const std::string& bytes, const MapOptions& options = {}) {
  return draw(input::parse_map(bytes, {options}, context));
}

struct PngForm {
  int colour;
  int depth;
  int interlace = PNG_INTERLACE_NONE;
};

/// A PNG of . and # rows. With alpha, free cells are transparent black.
std::string encode_png(const std::vector<std::string>& rows, PngForm form) {
  std::string bytes;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  png_set_write_fn(
      png, &bytes,
      [](png_structp self, png_bytep data, std::size_t size) {
        static_cast<std::string*>(png_get_io_ptr(self))->append(data, data + size);
      },
      nullptr);
  png_set_IHDR(png, info, static_cast<png_uint_32>(rows[0].size()),
               static_cast<png_uint_32>(rows.size()), form.depth, form.colour, form.interlace, 0,
               0);
  const std::array<png_color, 2> palette{{{0, 0, 255}, {0, 255, 0}}};
  const bool indexed = form.colour == PNG_COLOR_TYPE_PALETTE;
  if (indexed) png_set_PLTE(png, info, palette.data(), 2);
  png_write_info(png, info);
  png_set_packing(png);
  const bool alpha = (form.colour & PNG_COLOR_MASK_ALPHA) != 0;
  const std::size_t width = form.depth == 16 ? 2 : 1;
  const std::size_t channels = png_get_channels(png, info);
  for (int pass = png_set_interlace_handling(png); pass > 0; --pass) {
    for (const std::string& row : rows) {
      std::vector<png_byte> samples;
      for (const char tile : row) {
        const int grey = (indexed || form.depth == 1 ? 0 : 127) + (tile == '.' ? 1 : 0);
        samples.insert(samples.end(), (channels - (alpha ? 1 : 0)) * width,
                       static_cast<png_byte>(alpha ? 0 : grey));
        if (alpha) samples.insert(samples.end(), width, tile == '.' ? 0 : 255);
      }
      png_write_row(png, samples.data());
    }
  }
  png_write_end(png, info);
  png_destroy_write_struct(&png, &info);
  return bytes;
}

}  // namespace

TEST_CASE("one map reads the same in every format and as people save it") {
  const std::string esri = "xllcorner 0\nyllcorner 0\ncellsize 1\n";
  const std::vector<std::string> files{
      "#..\n.#.\n",
      "\xEF\xBB\xBF\n#.. \t\r\n.#.\r\n\r\n",
      "\xFE\xFF\0#\0.\0.\0\n\0.\0#\0."s,
      "type octile\nheight 2\nwidth 3\nmap\n@.G\nST.\n",
      "Type octile\r\nWIDTH 3 \r\nHeight\t2\r\nMap\r\nW..\r\n.O.\r\n\r\n",
      "P2 # a comment\n3 2\n4\n1 2 4\n3 0\n2\n",
      "P5\n# from a robot\n3 2\n255\n\n\x80\xFF\xCD\x7F\xFE",
      "P5\r\n3 2\r\n255\r\n\0\xFF\xFF\xFF\0\xFF"s,
      "P5 3 2 1000 \1\xF3\1\xF4\3\xE8\2\0\0\0\2\0"s,
      "ncols 3\nnrows 2\n" + esri + "NODATA_value -1\n-1 2 3.5\n1 0 1e3\n",
      "NCOLS 3\r\nNROWS\t2\r\nXLLCENTER 0,5\r\n -9999 1,5 1 1 0 1 \r\n",
      "ncols 3\nnrows 2\nnodata_value -3.4028234663852886e+38\n-3.402823e+38 1 1\n1 nan 1\n",
      "0,1,1\n1,NA,1\n",
      ",1,1\n1,,7\n",
      "Survey 2024, site A\n\na,b,c\n0,1,1\n1,0,1\n\n",
      "Title;;\n;;\n0;0,5;1,0\n2,5;;1\n",
      "sep=;\n0;1;1\n1;0;1",
      "0\t1\t1\n1\t\t1\n",
      "# from NumPy\n0.0e+00 1.0e+00  1.0e+00\n1.0e+00 nan 1.0e+00\n",
      "a,b,c,\n0,1,1,\n1,0,1,\n",
      "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",FALSE,TRUE,TRUE\n\"2\",TRUE,NA,TRUE\n",
      ",0,1,2\n0,0,1,1\n1,1,0,1\n",
      "0,1,2\n0,1,1\n1,0,1\n",
      "\"0\",\"0,5\",\"1\"\n 1 , 0 , 1 \n",
  };
  for (const std::string& bytes : files) {
    CAPTURE(printable(bytes));
    CHECK(draw(bytes) == "#../.#.");
  }
}

TEST_CASE("every kind of PNG reads the same") {
  const std::vector<std::string> rows{"#..#.....", ".#.....##", "...#.#...", "##......#",
                                      "....#...."};
  for (const PngForm form : {PngForm{PNG_COLOR_TYPE_GRAY, 1},
                             {PNG_COLOR_TYPE_GRAY, 8},
                             {PNG_COLOR_TYPE_GRAY, 16},
                             {PNG_COLOR_TYPE_PALETTE, 2},
                             {PNG_COLOR_TYPE_RGB, 8, PNG_INTERLACE_ADAM7},
                             {PNG_COLOR_TYPE_GA, 8},
                             {PNG_COLOR_TYPE_RGBA, 16},
                             {PNG_COLOR_TYPE_GRAY, 1, PNG_INTERLACE_ADAM7}}) {
    CAPTURE(form.colour, form.depth, form.interlace);
    CHECK(draw(encode_png(rows, form)) == join(rows, "/"));
    CHECK(draw(encode_png({"#", "."}, form)) == "#/.");
  }
  const std::string grey = encode_png({"#."}, {PNG_COLOR_TYPE_GRAY, 8});
  CHECK(draw(grey, {.threshold = 0.6}) == "##");
  CHECK(contains(error_of([&] { draw(grey.substr(0, grey.size() - 20)); }), "damaged"));
}

TEST_CASE("a legend adds to the default one") {
  const MapOptions options{{{" ", Tile::free}, {"█", Tile::wall}, {"1", TrapTile{0.5}}}};
  const Map map = input::parse_map("█S \nX1 \n", {options}, context);
  CHECK(draw(map) == "#../XX.");
  CHECK(map->starts == std::vector<model::Point>{{0, 1}});
}

TEST_CASE("a kill map holds chances, and walls where there is no data") {
  for (const char* text : {"0,0.25\nNA,1\n", "a;b\n0;0,25\n;1\n", "0%,25%\n-9999,100%\n"})
    CHECK(draw(input::parse_kill_map(text, context)) == ".(0.25)/#(1)");
  CHECK(contains(error_of([] { input::parse_kill_map("0,0.5\n0,1.5\n", context); }),
                 "m:2: the cell [1, 1] has 1.5, which is not"));
}

TEST_CASE("a faulty map is told with its line and cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "m: the map has no cells"},
      {"...\n..\n...", "m:2: the map is ragged"},
      {"...\n\n...", "m:2: the map is ragged"},
      {"...\n.Q.", "m:2: \"Q\" in column 1 is not in the legend"},
      {"type octile\nheight 2\nwidth 2\nmap\n..\n.", "m:6: the map is ragged"},
      {"type octile\nheight 3\nwidth 2\nmap\n..\n..", "the header's height is 3"},
      {"type octile\nheight 99999\nwidth 99999\nmap\n", "past the limit of 2^28"},
      {"P5 100000 100000 255 ", "past the limit of 2^28"},
      {"P5 99999999999999999999 1 255 ", "past the limit of 2^28"},
      {"P5 16000 16000 255 abc", "cut short"},
      {"P2 2 1 3\n1\n4", "m:3: the pixel at [0, 1] is 4"},
      {"P2 1 1 3 1 1", "more pixels"},
      {"\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\1\0\0\0\1\0\0\x08\0\0\0\0\x49\xEF\x6F\x3F\0\0\0\0IDAT"s,
       "2^28"},
      {"ncols 2\nnrows 2\n1 1\n1\n", "m:4: the grid has fewer values"},
      {"ncols 2\nnrows 2\n1 1\n1 1 1\n", "m:4: the grid is ragged"},
      {"ncols 2\nnrows 3\n1 1\n1 1\n", "fewer values than ncols and nrows say"},
      {"ncols 2\nnrow 3\n", "needs ncols and nrows"},
      {"1/3,1/3\n1,1\n", "m:1: \"1/3\" is not a number"},
      {"1\n\n1\n", "m:2: this empty line"},
      {"a1;b;c\n;\n", "no cells"},
      {"1,1\n1,1,1\n", "m:2: the grid is ragged"},
      {"1,O,1\n1,1,1\n", "m:1: \"O\" is not a number"},
      {"0110\n1001\n", "may be one number or a row of cells"},
      {"0,1,2,3\n5,5,5,5\n", "with header = true or false"},
      {"0,1,1,\n1,0,1,\n", "m:2: the empty last column may be walls"},
      {"0,1\n1,0\n,\n", "m:3: the empty last row may be walls"},
      {"\xFF\xD8\xFF\xE0", "JPEG"},
  };
  for (const auto& known : cases) {
    const std::string message = error_of([&] { draw(known.first); });
    CAPTURE(message, known.second);
    CHECK(contains(message, known.second));
  }
}

TEST_CASE("maps are found beside their config, and combine with lists") {
  const Folder folder;
  folder.write("mes études/île d'été.txt", "S..\n.#.\n");
  folder.write("mes études/risk.csv", "0,0.5,0\n0,0,0\n");
  const Walk walk = read_walk(folder.write(
      "mes études/a.toml",
      "[walk]\nmap = \"île d'été.txt\"\nkill_map = 'risk.csv'\nwalls = [[1, 0]]\nmoves = "
      "'nearest'\n"
      "boundary = 'block'\nblocked = 'redraw'\ntraps = [{ cells = [[0, 2]] }]\nsteps = 2"));
  CHECK(exact_survival(walk).survival == Probability(0.25));
  CHECK(contains(error_of([] { walk_from("moves = 'king'\nsteps = 1\nmap = [\n'S.',\n'.']"); }),
                 "walk.toml:6: the map is ragged"));
  CHECK(contains(error_of([] { walk_from("moves = 'king'\nsteps = 1\nmap = ['SS']"); }),
                 "more than one"));
}

TEST_CASE("the public readers give maps that a walk can use") {
  const Folder folder;
  const auto survival = [](const Map& map, const Map& kill_map) {
    const Walk walk({.moves = nearest_moves(2),
                     .start = Cell{0, 1},
                     .steps = 1,
                     .map = map,
                     .kill_map = kill_map});
    return exact_survival(walk, {.rational = true}).fraction->to_string();
  };
  const auto text = folder.write("m.txt", "#.a\n.X.\n");
  CHECK(survival(read_map(text, {.legend = {{"a", TrapTile{0.25}}}}), nullptr) == "7/16");
  CHECK(contains(error_of([&] { read_map(text); }), "m.txt:1: \"a\" in column 2"));
  const auto image = folder.write("m.pgm", "P2 2 1 10\n4 10\n");
  CHECK(read_map(image)->at({0, 0}) == model::wall_cell);
  CHECK(read_map(image, {.threshold = 0.3})->at({0, 0}) == model::free_cell);
  CHECK(contains(error_of([&] { read_map(image, {.threshold = 2}); }), "threshold"));
  CHECK(contains(error_of([&] { read_map(folder.path() / "none"); }), "cannot be opened"));
  CHECK(survival(nullptr, read_kill_map(folder.write("k.csv", "0.5,0,1\n0,0.1,0\n"))) == "7/20");
}

TEST_CASE("transparent pixels are free where all others are walls, unless a key says otherwise") {
  const std::string image = encode_png({".#"}, {PNG_COLOR_TYPE_GRAY_ALPHA, 8});
  CHECK(draw(image) == ".#");
  CHECK(draw(image, {.transparent = Tile::wall}) == "##");
}

}  // namespace sojourn::test
