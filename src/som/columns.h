#pragma once

#include "core/rows.h"

namespace texelnet::som {

/// Larger values are refused: their squared distances would overflow fp32.
constexpr double max_magnitude = 1e15;

/// The cells of one column that are not missing. With none, all is zero.
struct Column {
  Index count = 0;
  double mean = 0, deviation = 0;
  float low = 0, high = 0;

  /// How far a cell can be from `centre`.
  double reach(double centre) const { return std::max(high - centre, centre - low); }
};

std::vector<Column> describe_columns(const Rows& rows);

std::vector<float> means(const std::vector<Column>& columns);

bool any_missing(const std::vector<Column>& columns, Index rows);

/// Whether every cell is missing.
bool is_empty(std::span<const float> row);

/// Scales the cells that are there to length 1. Zeros stay zeros.
void normalise(std::span<float> row);

}  // namespace texelnet::som
