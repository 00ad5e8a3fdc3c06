#pragma once

#include <mutex>
#include <optional>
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
  /// Throws LimitError if the chances of all the states, as fractions, would be far too long.
  [[nodiscard]] Rational exact(std::size_t index) const;
  /// Whether they are short as fractions.
  [[nodiscard]] bool has_fractions() const {
    return fractions_.empty() || rounded_total_.is_zero();
  }
  [[nodiscard]] ExtFloat rounded(std::size_t index) const;

  /// The most roundings in a rounded chance and its product with another number.
  [[nodiscard]] double roundings() const { return empty() ? 0 : 5; }

  void add_to(Digest& digest) const;

 private:
  template <typename Weights, typename Round>
  void round_total(const Weights& weights, Round round);

  std::vector<Rational> fractions_;
  std::vector<double> decimals_;
  /// Zero if the fractions have been divided by their sum.
  ExtFloat rounded_total_;
  mutable std::once_flag summed_;
  mutable std::optional<Rational> total_;
};

}  // namespace sojourn::model
