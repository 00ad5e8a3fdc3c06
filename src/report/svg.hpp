// The shapes that figures are made of.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

namespace sojourn::report {

/// Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
namespace colour {
inline constexpr std::string_view ink = "#1a1a1a";
inline constexpr std::string_view grey = "#767676";
inline constexpr std::string_view blue = "#0072b2";
inline constexpr std::string_view vermilion = "#d55e00";
inline constexpr std::string_view green = "#009e73";
inline constexpr std::string_view purple = "#cc79a7";
inline constexpr std::string_view orange = "#e69f00";
inline constexpr std::string_view sky = "#56b4e9";
inline constexpr std::string_view red = "#c00000";
inline constexpr std::array series{blue, vermilion, green, purple, orange, sky};
}  // namespace colour

struct Xy {
  double x = 0;
  double y = 0;
};

/// Series differ in shape as well as in colour.
enum class Marker { circle, square, diamond, triangle, plus, ring, cross, down_arrow, halo };
inline constexpr std::array series_markers{Marker::circle,   Marker::square, Marker::diamond,
                                           Marker::triangle, Marker::plus,   Marker::ring};

struct Pen {
  std::string_view colour = colour::ink;
  double width = 1.5;
  /// An SVG dash array; empty for a solid line.
  std::string_view dashes{};
  double opacity = 1;
};

enum class Anchor { start, middle, end };

class Svg {
 public:
  /// The usual one suits a column of a paper, and keeps text readable on a phone.
  static constexpr double usual_width = 460;
  /// A page scrolls such a figure where it has too little room.
  static constexpr double great_width = 720;

  double width = usual_width;

  void line(std::span<const Xy> points, const Pen& pen);
  void line(Xy from, Xy to, const Pen& pen) { line(std::array{from, to}, pen); }
  void area(std::span<const Xy> outline, std::string_view fill, double opacity);
  void rectangle(Xy corner, Xy size, std::string_view fill);
  /// `address` needs no escaping.
  void image(Xy corner, Xy size, std::string_view address);
  void marker(Xy at, Marker shape, std::string_view fill, double radius = 3.5);
  /// `at` is on the baseline. "10^-3" is set as a power.
  void text(Xy at, std::string_view words, Anchor anchor = Anchor::start, bool upright = false);
  /// Markup that the caller vouches for.
  void raw(std::string_view markup) { body_ += markup; }

  /// `label` is for readers who cannot see it.
  [[nodiscard]] std::string finish(double height, std::string_view label) const;

 private:
  std::string body_;
};

/// About how wide text() comes out.
double text_width(std::string_view words);

/// Lays out entries in rows across the top of a figure.
class Legend {
 public:
  Legend(Svg& svg, double left) : svg_(svg), left_(left), next_{left, 14} {}

  /// Writes the label, and returns the middle of the space, 24 wide, for its sample.
  Xy add(std::string_view whole);
  /// Where the figure can begin.
  [[nodiscard]] double bottom() const { return next_.y + 14; }

 private:
  Svg& svg_;
  double left_;
  Xy next_;
};

}  // namespace sojourn::report
