#pragma once

#include <vector>

#include "core/portable.h"

namespace texelnet {

/// Asks the system for huge pages in whichever of them lie wholly within this memory.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// Makes room in an empty vector. With small pages, the first touch of a large array takes longer
/// than a download into it.
template <class T>
void reserve_in_huge_pages(std::vector<T>& values, Index count) {
  values.reserve(count);
  prefer_huge_pages(values.data(), count * sizeof(T));
}

}  // namespace texelnet
