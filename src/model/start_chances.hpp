#pragma once

#include <mutex>
#include <vector>

#include "core/digest.hpp"
#include "core/ext_float.hpp"
#include "sojourn/core/rational.hpp"

namespace sojourn::model {

/// The chances of a model's start states. It is empty if they are equal.
class StartChances {
 public:
  // Weights are positive, and are divided by their sum.
  void set(std::vector<Rational> weights);
  /// Each stands for the shortest decimal that reads back as it.
  void set(std::vector<double> weights);

  [[nodiscard]] std::size_t size() const { return fractions_.size() + decimals_.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] Rational exact(std::size_t index) const;
  [[nodiscard]] ExtFloat rounded(std::size_t index) const;

  /// The most roundings in a rounded chance and its product with another number.
  [[nodiscard]] double roundings() const { return empty() ? 0 : 5; }

  void add_to(Digest& digest) const;

 private:
  std::vector<Rational> fractions_;
  std::vector<double> decimals_;
  ExtFloat rounded_total_;
  mutable std::once_flag summed_;
  mutable Rational total_;
};

}  // namespace sojourn::model
