#include "model/chain/state_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "core/limits.hpp"
#include "core/text.hpp"
#include "model/chain/weights.hpp"
#include "sojourn/core/error.hpp"

namespace sojourn::model {
namespace {

/// Stands for a name that is no whole number. An optional would be copied through memory, slowly.
constexpr std::uint64_t no_number = ~std::uint64_t{0};

std::uint64_t as_number(std::string_view name) {
  if (name.empty() || !is_digit(name[0]) ||
      (name.size() > 1 && name[0] == '0' && is_digit(name[1])))
    return no_number;
  std::uint64_t number = 0;
  bool plain = name.size() < 19;
  for (const char c : name) {
    plain &= is_digit(c);
    number = number * 10 + static_cast<std::uint64_t>(c - '0');
  }
  if (plain) return number;
  const std::optional<Weight> value =
      name.find('/') == std::string_view::npos ? Weight::parse(name) : std::nullopt;
  return value ? value->whole().value_or(no_number) : no_number;
}

std::uint32_t hash_of(std::string_view name) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(name));
}

}  // namespace

std::string canonical_name(std::string_view name) {
  const bool negative = name.starts_with('-');
  const std::uint64_t number = as_number(name.substr(negative ? 1 : 0));
  if (number == no_number) return std::string(name);
  return fmt::format("{}{}", negative && number > 0 ? "-" : "", number);
}

std::size_t StateNames::slot_of(std::string_view canonical, std::uint32_t hash) const {
  for (std::size_t slot = hash;; ++slot) {
    const Slot found = by_text_[slot &= by_text_.size() - 1];
    if (found.state == 0 || (found.hash == hash && names_[found.state - 1] == canonical))
      return slot;
  }
}

std::optional<std::uint32_t> StateNames::find(std::string_view name) const {
  const std::string canonical = canonical_name(name);
  const std::uint64_t number = as_number(canonical);
  if (names_.empty())
    return number - first_ < size_ ? std::optional(static_cast<std::uint32_t>(number - first_))
                                   : std::nullopt;
  const std::uint32_t found = number < by_number_.size()
                                  ? by_number_[number]
                                  : by_text_[slot_of(canonical, hash_of(canonical))].state;
  return found > 0 ? std::optional(found - 1) : std::nullopt;
}

std::uint32_t StateNames::add(std::string name) {
  if (size_ == limits::chain_states) throw LimitError("the chain is past the limit of 2^28 states");
  bytes_ += 100 + static_cast<double>(name.size());
  names_.push_back(std::move(name));
  return ++size_;
}

void StateNames::prepare(std::string_view name, Key& key) const {
  const std::uint64_t number = as_number(name);
  if (number < direct_names) {
    key.text.clear();
    key.value = static_cast<std::uint32_t>(number);
    if (key.value < by_number_.size()) __builtin_prefetch(&by_number_[key.value]);
    return;
  }
  if (number != no_number || name.starts_with('-')) {
    key.text = canonical_name(name);
    if (key.text == "0") return prepare("0", key);  // it was "-0"
  } else {
    key.text = name;
  }
  key.value = hash_of(key.text);
  __builtin_prefetch(&by_text_[key.value & (by_text_.size() - 1)]);
}

void StateNames::prefetch(const Key& key) const {
  for (std::size_t slot = key.value; !key.text.empty(); ++slot) {
    const Slot found = by_text_[slot &= by_text_.size() - 1];
    if (found.state == 0) return;
    if (found.hash != key.value) continue;
    // memcmp reads on past a short name, into the next cache line.
    __builtin_prefetch(&names_[found.state - 1]);
    return __builtin_prefetch(names_.data() + found.state);
  }
}

std::uint32_t StateNames::intern(const Key& key) {
  if (key.text.empty()) {
    if (key.value >= by_number_.size()) by_number_.resize(std::bit_ceil(key.value + 1));
    std::uint32_t& known = by_number_[key.value];
    if (known == 0) known = add(std::to_string(key.value));
    return known - 1;
  }
  if (2 * texts_ >= by_text_.size()) {
    for (const Slot slot : std::exchange(by_text_, HugeTable<Slot>(2 * by_text_.size()))) {
      if (slot.state != 0) by_text_[slot_of(names_[slot.state - 1], slot.hash)] = slot;
    }
  }
  Slot& slot = by_text_[slot_of(key.text, key.value)];
  if (slot.state == 0) {
    slot = {key.value, add(key.text)};
    ++texts_;
  }
  return slot.state - 1;
}

std::uint32_t StateNames::intern(std::string_view name) {
  Key key;
  prepare(name, key);
  return intern(key);
}

HugeTable<std::uint32_t> StateNames::sort() {
  // Shorter names first, which puts "s9" before "s10". The first bytes of each go with it, so that
  // most comparisons need not fetch the name.
  struct Entry {
    std::array<std::uint64_t, 3> head{};
    std::uint32_t state = 0;
  };
  HugeTable<Entry> texts;
  texts.reserve(texts_);
  for (const Slot slot : by_text_) {
    if (slot.state == 0) continue;
    const std::string& name = names_[slot.state - 1];
    std::array<std::uint64_t, 2> bytes{};
    std::memcpy(bytes.data(), name.data(), std::min(name.size(), sizeof bytes));
    texts.push_back(
        {{name.size(), __builtin_bswap64(bytes[0]), __builtin_bswap64(bytes[1])}, slot.state - 1});
  }
  std::sort(texts.begin(), texts.end(), [&](const Entry& left, const Entry& right) {
    return std::tie(left.head[0], left.head[1], left.head[2], names_[left.state]) <
           std::tie(right.head[0], right.head[1], right.head[2], names_[right.state]);
  });
  HugeTable<std::uint32_t> renumbered(size_);
  HugeTable<std::string> sorted;
  sorted.reserve(size_);
  const auto append = [&](std::uint32_t state) {
    renumbered[state] = static_cast<std::uint32_t>(sorted.size());
    sorted.push_back(std::move(names_[state]));
  };
  for (const std::uint32_t state : by_number_) {
    if (state != 0) append(state - 1);
  }
  for (const Entry& entry : texts) append(entry.state);
  names_ = std::move(sorted);
  for (std::uint32_t& state : by_number_) state = state == 0 ? 0 : renumbered[state - 1] + 1;
  for (Slot& slot : by_text_) slot.state = slot.state == 0 ? 0 : renumbered[slot.state - 1] + 1;
  return renumbered;
}

}  // namespace sojourn::model
