#pragma once

#include "core/matrix.h"
#include "core/random.h"

namespace texelnet::bench {

/// Normal random values. Large matrices repeat a prime number of them, so rows still differ;
/// drawing a billion would take a minute.
inline Matrix<float> random_rows(Index rows, Index columns, std::uint64_t seed) {
  constexpr Index distinct = 1'000'003;
  Matrix<float> table(rows, columns);
  const std::span values = table.values();
  Random random(seed);
  for (Index i = 0; i < table.size(); ++i)
    values[i] = i < distinct ? random.normal() : values[i - distinct];
  return table;
}

}  // namespace texelnet::bench
