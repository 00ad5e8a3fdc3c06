// Memory for large arrays that are wholly used. Huge pages spare them most page faults, and most
// misses in address translation.
#pragma once

#include <sys/mman.h>

#include <memory>

#include "core/table.hpp"

namespace sojourn {

/// For memory that has not been touched yet. It is only a hint.
inline void advise_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t page = 4096;
  if (bytes >= std::size_t{1} << 21U && std::align(page, 1, memory, bytes) != nullptr)
    madvise(memory, bytes, MADV_HUGEPAGE);
}

template <typename T>
struct HugePageAllocator : TableAllocator<T> {
  using TableAllocator<T>::TableAllocator;
  T* allocate(std::size_t count) {
    T* memory = TableAllocator<T>::allocate(count);
    advise_huge_pages(memory, count * sizeof(T));
    return memory;
  }
};

/// As with a Table, numbers are zero only when they are first given room.
template <typename T>
using HugeTable = std::vector<T, HugePageAllocator<T>>;

}  // namespace sojourn
