#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/huge_pages.hpp"

namespace sojourn::model {

/// The one spelling of a state's name: "7" for "7.0e+00". Leading zeros make a name text, so that
/// "01" and "001" stay apart.
std::string canonical_name(std::string_view name);

/// The names of a chain's states, which are numbered from 0.
class StateNames {
 public:
  /// States that are named by their numbers, counted from `first`.
  explicit StateNames(std::uint32_t unnamed = 0, std::uint32_t first = 0)
      : size_(unnamed), first_(first) {}

  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] bool are_named() const { return !names_.empty(); }
  [[nodiscard]] std::string operator[](std::uint32_t state) const {
    return names_.empty() ? std::to_string(first_ + state) : names_[state];
  }
  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const;

  /// The state of this name, which is added if it is new. Not for unnamed states.
  std::uint32_t intern(std::string_view name);

  /// The same in stages, so that the cache misses of many names overlap: prepare() each, prefetch()
  /// each, and then intern() each.
  struct Key {
    /// Canonical. Empty for a name that is looked up directly.
    std::string text;
    /// The hash of the text, or else the number.
    std::uint32_t value = 0;
  };
  void prepare(std::string_view name, Key& key) const;
  void prefetch(const Key& key) const;
  std::uint32_t intern(const Key& key);

  /// Renumbers the states in the natural order of their names, so that the order of a file's lines
  /// does not matter. Returns each state's new number.
  HugeTable<std::uint32_t> sort();

  [[nodiscard]] double bytes() const { return bytes_; }

 private:
  /// Names that are whole numbers below this are looked up directly.
  static constexpr std::uint64_t direct_names = 1U << 23U;

  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t state = 0;  // plus 1, so that 0 is an empty slot
  };

  [[nodiscard]] std::size_t slot_of(std::string_view canonical, std::uint32_t hash) const;
  std::uint32_t add(std::string name);

  std::uint32_t size_;
  std::uint32_t first_;
  HugeTable<std::string> names_;
  HugeTable<std::uint32_t> by_number_;  // plus 1
  HugeTable<Slot> by_text_ = HugeTable<Slot>(16);
  std::size_t texts_ = 0;
  double bytes_ = 0;
};

}  // namespace sojourn::model
