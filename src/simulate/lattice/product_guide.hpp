#pragma once

#include <memory>
#include <optional>

#include "simulate/lattice/guide.hpp"
#include "simulate/lattice/path_guide.hpp"

namespace sojourn::simulate {

/// The guide from geometry, times a PathGuide for a self-avoiding walk, as a list of factors.
class ProductGuide {
 public:
  /// No move of a walk that suits is less likely.
  static constexpr double least_chance = 0x1p-28;

  /// Null if something other than edges, `kill` and the path can kill or block, or if a product
  /// could leave the range of floats.
  static std::unique_ptr<const ProductGuide> of(const model::Lattice& rules,
                                                const Execution& execution);
  ProductGuide(const model::Lattice& rules, const Execution& execution);
  ProductGuide(const ProductGuide&) = delete;
  ProductGuide& operator=(const ProductGuide&) = delete;

  /// An even number. The path guide's is the first.
  [[nodiscard]] const std::vector<Guide::LinearFactor>& factors() const { return factors_; }
  [[nodiscard]] const std::optional<PathGuide>& path_guide() const { return path_guide_; }

 private:
  Guide geometry_;
  std::optional<PathGuide> path_guide_;
  std::vector<Guide::LinearFactor> factors_;
};

}  // namespace sojourn::simulate
