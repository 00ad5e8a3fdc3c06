// Rasters as GDAL's own programs write them.

#include "support/catch.hpp"
#include "support/experiments.hpp"
#include "support/readings.hpp"

namespace sojourn::test {
namespace {

const std::string header = "ncols 3\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 1\n";

/// With the grids `even.asc` and `ramp.asc`, after a shell command in which `to` is gdal_translate.
struct Rasters : Folder {
  explicit Rasters(const std::string& command) {
    write("even.asc", header + "1 1 1\n1 1 1\n1 1 1\n");
    write("ramp.asc", header + "NODATA_value 99\n99 2 3\n4 5 6\n7 8 9\n");
    succeed(*this, "to() { gdal_translate -q \"$@\"; }; " + command);
  }
};

/// The chance of going east from the middle cell.
Reading east(const std::string& keys, double chance) {
  return {"", "exact --directions 4 --start 1,1 --targets '{e=[[1,2]]}' --steps 1 --exit e " + keys,
          "/probability", chance};
}

Reading refused(const std::string& keys, const std::string& cause) {
  return {"", east(keys, 0).command, "", 0, cause};
}

}  // namespace

TEST_CASE("a GeoTIFF is read in any sample type, byte order, compression and tiling") {
  const std::string options =
      GENERATE("-ot Byte -co COMPRESS=PACKBITS", "-ot Int16 -co ENDIANNESS=BIG -co COMPRESS=LZW",
               "-ot Float32 -co COMPRESS=DEFLATE -co PREDICTOR=3 -co TILED=YES",
               "-ot Float64 -co BIGTIFF=YES", "-of COG", "-ot Byte -co PROFILE=BASELINE");
  CAPTURE(options);
  const Rasters folder("to ramp.asc r.tif " + options);
  const std::vector<double> values = values_of(read_raster(folder.path() / "r.tif"));
  CHECK(std::isnan(values.at(0)));
  CHECK(std::vector(values.begin() + 1, values.end()) ==
        std::vector<double>{2, 3, 4, 5, 6, 7, 8, 9});
}

TEST_CASE("scale, offset, masks and sidecars mean what they mean to GDAL") {
  const Rasters folder(
      "to even.asc scaled.tif -a_scale 0.1 -a_offset 0.15 && "
      "to ramp.asc side.tif -a_nodata 6 -co PROFILE=BASELINE && "
      "to side.tif masked.tif -a_nodata none -mask mask -co PROFILE=BASELINE "
      "--config GDAL_TIFF_INTERNAL_MASK NO && test -f masked.tif.msk && "
      "to ramp.asc bands.tif -b 1 -b 1 && to bands.tif band.tif -b 1 && head -c 150 band.tif "
      ">cut.tif");
  CHECK(values_of(read_raster(folder.path() / "scaled.tif")).at(0) == 0.25);
  for (const char* name : {"side.tif", "masked.tif"}) {
    const std::vector<double> values = values_of(read_raster(folder.path() / name));
    CHECK((std::isnan(values.at(5)) && values.at(4) == 5));
  }
  check_reading(folder, refused("--resistance bands.tif", "gdal_translate -b 1"));
  check_reading(
      folder, east("--resistance band.tif", 1 / 11.0 / (1 / 11.0 + 1 / 9.0 + 1 / 7.0 + 1 / 13.0)));
  check_reading(folder, refused("--resistance cut.tif", "cut short"));
  folder.write(
      "wide.asc",
      header + "NODATA_value -1.79769313486232e+308\n1 -1.79769313486232e+308 1\n1 1 1\n1 1 1\n");
  check_reading(folder, east("--resistance wide.asc", 1.0 / 3));
  // A file that names another, as a virtual raster does, is not followed.
  succeed(folder, "gdal_translate -q -of VRT even.asc virtual.tif");
  check_reading(folder, refused("--resistance virtual.tif", "virtual.tif"));
}

TEST_CASE("distances are the true ones") {
  const Rasters folder(
      "to even.asc oblong.tif -a_ullr 0 90 30 0 -a_srs EPSG:32611 && "
      "to even.asc degrees.tif -a_ullr 0 61.5 3 58.5 -a_srs EPSG:4326 && "
      "to even.asc unknown.tif -a_ullr 10 60.015 10.03 59.985");
  check_reading(folder, east("--resistance oblong.tif", 0.375));
  check_reading(folder, east("--resistance oblong.tif --distances cells", 0.25));
  // At 60 degrees north, one of longitude is 55.80 km, and one of latitude 111.41 km.
  const double on_earth = 1 / (2 + 2 * 55.80 / 111.41);
  check_reading(folder, east("--resistance degrees.tif", on_earth));
  for (const auto& [kind, chance] : {std::pair{"degrees", on_earth}, {"plane", 0.25}}) {
    Reading reading = east("--resistance unknown.tif", chance);
    reading.cause = "distances = ";
    reading.remedy = std::string("--distances ") + kind;
    check_reading(folder, reading);
  }
  const Walk walk = read_walk(folder.write(
      "a.toml",
      "[landscape]\nresistance = 'degrees.tif'\nstart = [1, 1]\ntargets.e = [[1, 2]]\nsteps = 3"));
  CHECK(plausible({simulate_survival(walk, {.walkers = 100'000}).survivors, 100'000},
                  exact_survival(walk).survival.to_double()));
}

TEST_CASE("layers that do not lie on each other are refused") {
  const Rasters folder(
      "to even.asc here.tif -a_ullr 5e5 4000090 500090 4e6 -a_srs EPSG:32611 && "
      "to here.tif risk.tif -a_scale 0.5 && to risk.tif other-zone.asc -of AAIGrid -a_srs "
      "EPSG:32612 && "
      "to risk.tif flipped.tif -a_ullr 5e5 4e6 500090 4000090 -co PROFILE=BASELINE -co TFW=YES && "
      "gdalwarp -q flipped.tif warped.tif");
  check_reading(folder, east("--resistance here.tif --mortality risk.tif", 0.125));
  check_reading(folder, refused("--resistance here.tif --mortality other-zone.asc", "other-zone"));
  check_reading(folder, refused("--resistance here.tif --mortality flipped.tif", "gdalwarp"));
  check_reading(folder, east("--resistance here.tif --mortality warped.tif", 0.125));
  const std::string walk = "exact --map here.tif --moves nearest --start 1,1 --steps 1 --kill-map ";
  check_reading(folder, {"", walk + "flipped.tif", "", 0, "flipped.tif"});
  check_reading(folder, {"", walk + "risk.tif", "/survival", 0.5});
}

TEST_CASE("the store keeps a raster's sidecars, and maps are written where the raster lies") {
  const Rasters folder(
      "mkdir in && to ramp.asc in/r.tif -a_nodata 6 -a_ullr 0 90 30 0 -a_srs EPSG:32611 -co "
      "PROFILE=BASELINE");
  folder.write("a.toml", "[landscape]");
  const std::string model = " --resistance \"$PWD/in/r.tif\" --mortality 0.1 --start 1,1";
  const std::string run = "sojourn run a.toml" + model + " --steps 5 --walkers 3e6 --out ";
  succeed(folder, "sojourn lifetime" + model + " --rasters --out maps && " + run + "whole && " +
                      run + "1 --shard 1/2 && " + run +
                      "2 --shard 2/2 && rm -r in && sojourn merge 1 2 --out all");
  CHECK(results_in(folder, "all") == results_in(folder, "whole"));
  const std::string facts = succeed(folder, "gdalinfo \"$(ls maps/*.tif | head -1)\"").out;
  CHECK(contains(facts, "UTM zone 11N"));
  CHECK(contains(facts, "Pixel Size = (10.0"));
}

}  // namespace sojourn::test
