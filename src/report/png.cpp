#include "report/png.hpp"

#include <png.h>

#include <algorithm>
#include <array>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <new>

namespace sojourn::report {
namespace {

std::string base64(const std::string& bytes) {
  namespace iterators = boost::archive::iterators;
  using Encoder =
      iterators::base64_from_binary<iterators::transform_width<std::string::const_iterator, 6, 8>>;
  std::string text(Encoder(bytes.begin()), Encoder(bytes.end()));
  return text.append((3 - bytes.size() % 3) % 3, '=');
}

}  // namespace

std::string png_address(const std::vector<std::string>& rows,
                        const std::function<std::string(char)>& colour_of) {
  constexpr std::size_t wanted_side = 1200;
  const std::size_t square =
      std::max<std::size_t>(1, wanted_side / std::max(rows.size(), rows.front().size()));
  std::array<int, 256> entries{};
  entries.fill(-1);
  std::vector<unsigned char> palette;
  std::string pixels;
  for (const std::string& row : rows) {
    std::string line;
    for (const char tile : row) {
      int& entry = entries.at(static_cast<unsigned char>(tile));
      if (entry < 0) {
        entry = static_cast<int>(palette.size() / 3);
        const unsigned long rgb = std::stoul(colour_of(tile).substr(1), nullptr, 16);
        for (const unsigned shift : {16U, 8U, 0U})
          palette.push_back(static_cast<unsigned char>(rgb >> shift));
      }
      line.append(square, static_cast<char>(entry));
    }
    for (std::size_t copy = 0; copy < square; ++copy) pixels += line;
  }

  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(square * rows.front().size());
  image.height = static_cast<png_uint_32>(square * rows.size());
  image.format = PNG_FORMAT_RGB_COLORMAP;
  image.colormap_entries = static_cast<png_uint_32>(palette.size() / 3);
  std::string bytes(2 * pixels.size() + 4096, '\0');
  png_alloc_size_t size = bytes.size();
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, palette.data()) ==
      0)
    throw std::bad_alloc();
  bytes.resize(size);
  return "data:image/png;base64," + base64(bytes);
}

}  // namespace sojourn::report
