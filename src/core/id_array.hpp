#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <variant>
#include <vector>

namespace sojourn {

/// One id for each cell of a large board, in 1, 2 or 4 bytes as the largest id requires.
class IdArray {
 public:
  IdArray() = default;
  /// All zero, and wide enough for ids up to `largest`.
  explicit IdArray(std::size_t size, std::uint32_t largest = 0) {
    make_room_for(largest);
    change([&](auto& ids) { ids.resize(size); });
  }

  /// Calls `visitor` with the vector of ids, whose element type varies.
  template <typename Visitor>
  decltype(auto) visit(Visitor&& visitor) const {
    if (const auto* ids = std::get_if<0>(&ids_)) return visitor(*ids);
    if (const auto* ids = std::get_if<1>(&ids_)) return visitor(*ids);
    return visitor(std::get<2>(ids_));
  }

  /// The ids, which must all fit a byte.
  [[nodiscard]] const std::uint8_t* bytes() const { return std::get<0>(ids_).data(); }

  /// visit(), to write to it.
  template <typename Visitor>
  void change(Visitor&& visitor) {
    std::visit(visitor, ids_);
  }

  [[nodiscard]] std::size_t size() const {
    return visit([](const auto& ids) { return ids.size(); });
  }

  std::uint32_t operator[](std::size_t index) const {
    return visit([&](const auto& ids) -> std::uint32_t { return ids[index]; });
  }

  void set(std::size_t index, std::uint32_t id) {
    make_room_for(id);
    std::visit([&]<typename Id>(std::vector<Id>& ids) { ids[index] = static_cast<Id>(id); }, ids_);
  }

  void push_back(std::uint32_t id) {
    make_room_for(id);
    std::visit([&]<typename Id>(std::vector<Id>& ids) { ids.push_back(static_cast<Id>(id)); },
               ids_);
  }

  void append(std::span<const std::uint8_t> more) {
    change([&](auto& ids) { ids.insert(ids.end(), more.begin(), more.end()); });
  }

 private:
  void make_room_for(std::uint32_t id) {
    if (id <= std::numeric_limits<std::uint8_t>::max()) return;
    widen<0, std::uint16_t>();
    if (id > std::numeric_limits<std::uint16_t>::max()) widen<1, std::uint32_t>();
  }

  template <std::size_t from, typename To>
  void widen() {
    if (const auto* ids = std::get_if<from>(&ids_))
      ids_ = std::vector<To>(ids->begin(), ids->end());
  }

  std::variant<std::vector<std::uint8_t>, std::vector<std::uint16_t>, std::vector<std::uint32_t>>
      ids_;
};

}  // namespace sojourn
