#pragma once

#include "core/huge_pages.hpp"
#include "model/process/machine.hpp"

namespace sojourn::model {

/// A set of states, numbered as they are added, from the start on. Each variable has as many bits
/// as its range needs. One without a range gets more whenever a value does not fit.
class PackedStates {
 public:
  explicit PackedStates(const ProcessRules& rules);

  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] double bytes() const {
    return static_cast<double>(8 * words_.size() + 4 * table_.size());
  }
  void unpack(std::uint32_t state, std::span<double> values) const;
  /// The number of the state that these changes make of another.
  std::uint32_t add(std::uint32_t from, std::span<const Machine::Change> changes);

 private:
  struct Field {
    /// The low end of its range, or else its start.
    std::int64_t origin = 0;
    bool has_range = false;
    unsigned bits = 0;
    unsigned word = 0;
    unsigned shift = 0;

    [[nodiscard]] std::uint64_t mask() const { return (std::uint64_t{1} << bits) - 1; }
    [[nodiscard]] std::uint64_t code_of(double value) const;
  };

  void lay_out();
  void widen(std::uint32_t variable, std::uint64_t code);
  void fill_table(std::size_t slots);
  /// The state's number. One that the table lacks is entered under `number`.
  std::uint32_t find_or_enter(const std::uint64_t* state, std::uint32_t number);

  std::vector<Field> fields_;
  /// The words of a state.
  std::size_t width_ = 1;
  std::vector<std::uint64_t> words_;
  /// Each number plus 1, by open addressing. The bits above it are from the state's hash, so that
  /// most other states are passed over without being read.
  HugeTable<std::uint32_t> table_;
  std::vector<std::uint64_t> scratch_;
  std::uint32_t size_ = 1;
};

}  // namespace sojourn::model
