#include "data/row_kernels.h"

#include <cmath>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "data/row_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace texelnet::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, Panels::width>;
using Vector = hn::Vec<Floats>;
constexpr Floats floats;
constexpr hn::CappedTag<float, 1> single;
constexpr Index lanes = hn::MaxLanes(floats);
constexpr Index panel_vectors = Panels::width / lanes;
constexpr int tile_rows = int(std::max<Index>(12 / panel_vectors, 1));  // Twelve sums in registers.

/// Calls `work(tag, x)` for whole vectors, and then for single cells.
template <class Work>
HWY_INLINE void sweep(Index count, Work work) {
  Index x = 0;
  for (; x + lanes <= count; x += lanes) work(floats, x);
  for (; x < count; ++x) work(single, x);
}

/// The sum of the squares of `term(tag, x)`. Four sums hide the latency of the additions.
template <class Term>
HWY_INLINE float sum_squares(Index count, Term term) {
  float total = 0;
  Index x = 0;
  if (count >= lanes) {
    std::array<Vector, 4> sums;
    for (Vector& sum : sums) sum = hn::Zero(floats);
    for (; x + 4 * lanes <= count; x += 4 * lanes) {
      for (int i = 0; i < 4; ++i) {
        const Vector value = term(floats, x + i * lanes);
        sums[i] = hn::MulAdd(value, value, sums[i]);
      }
    }
    for (; x + lanes <= count; x += lanes) {
      const Vector value = term(floats, x);
      sums[0] = hn::MulAdd(value, value, sums[0]);
    }
    total = hn::GetLane(hn::SumOfLanes(floats, sums[0] + sums[1] + (sums[2] + sums[3])));
  }
  for (; x < count; ++x) {
    const float value = hn::GetLane(term(single, x));
    total += value * value;
  }
  return total;
}

/// row − unit, and zero where the row's cell is missing.
template <class Tag>
HWY_INLINE auto gap(Tag tag, const float* row, const float* unit) {
  const auto difference = hn::LoadU(tag, row) - hn::LoadU(tag, unit);
  return hn::IfThenZeroElse(hn::IsNaN(difference), difference);
}

template <int Count>
HWY_INLINE void multiply_tile(MatrixView<const float> rows, const float* panel, const float* biases,
                              MatrixView<float> products) {
  Vector sums[Count][panel_vectors];
  for (auto& row : sums) {
    for (Vector& sum : row) sum = hn::Zero(floats);
  }
  const Index columns = rows.columns();
#pragma GCC unroll 2
  for (Index x = 0; x < columns; ++x, panel += Panels::width) {
#pragma GCC unroll 12
    for (int y = 0; y < Count; ++y) {
      const Vector cell = hn::Set(floats, rows(y, x));
      for (Index i = 0; i < panel_vectors; ++i) {
        sums[y][i] = hn::MulAdd(cell, hn::LoadU(floats, panel + i * lanes), sums[y][i]);
      }
    }
  }
#pragma GCC unroll 12
  for (int y = 0; y < Count; ++y) {
    for (Index i = 0; i < panel_vectors; ++i) {
      const Vector bias = hn::LoadU(floats, biases + i * lanes);
      hn::StoreU(sums[y][i] + bias, floats, &products(y, i * lanes));
    }
  }
}

/// Each tile also asks for its part of the `next` panel, which may have to come from memory.
void multiply_panel(MatrixView<const float> rows, const float* panel, const float* next,
                    const float* biases, MatrixView<float> products) {
  Index y = 0;
  Index fetched = 0;
  for (; y + tile_rows <= rows.rows(); y += tile_rows) {
    for (; fetched * rows.rows() < (y + tile_rows) * rows.columns(); ++fetched) {
      __builtin_prefetch(next + fetched * Panels::width, 0, 2);
    }
    multiply_tile<tile_rows>(rows.row_range(y, tile_rows), panel, biases,
                             products.row_range(y, tile_rows));
  }
  for (; y < rows.rows(); ++y) {
    multiply_tile<1>(rows.row_range(y, 1), panel, biases, products.row_range(y, 1));
  }
}

float greatest(const float* scores, Index count, bool second) {
  std::array<float, Panels::width> maxima{};
  Vector most[panel_vectors];
  for (Vector& part : most) part = hn::Set(floats, -INFINITY);
  for (Index x = 0; x < count; x += Panels::width) {
    for (Index i = 0; i < panel_vectors; ++i) {
      most[i] = hn::Max(most[i], hn::LoadU(floats, scores + x + i * lanes));
    }
  }
  for (Index i = 0; i < panel_vectors; ++i) hn::StoreU(most[i], floats, &maxima[i * lanes]);
  if (second) *std::ranges::max_element(maxima) = -INFINITY;
  return std::ranges::max(maxima);
}

void find_at_least(const float* scores, Index count, float threshold, std::vector<int>& places) {
  for (Index x = 0; x < count; x += lanes) {
    if (hn::AllTrue(floats, hn::LoadU(floats, scores + x) < hn::Set(floats, threshold))) continue;
    for (Index i = x; i < x + lanes; ++i) {
      if (scores[i] >= threshold) places.push_back(int(i));
    }
  }
}

float squared_distance(const float* row, const float* unit, Index count) {
  return sum_squares(count,
                     [&](auto tag, Index x) HWY_ATTR { return gap(tag, row + x, unit + x); });
}

void pull(const float* row, float rate, float* unit, Index count) {
  sweep(count, [&](auto tag, Index x) HWY_ATTR {
    const auto moved =
        hn::MulAdd(hn::Set(tag, rate), gap(tag, row + x, unit + x), hn::LoadU(tag, unit + x));
    hn::StoreU(moved, tag, unit + x);
  });
}

void add_scaled(const float* values, float factor, float* sums, Index count) {
  sweep(count, [&](auto tag, Index x) HWY_ATTR {
    hn::StoreU(
        hn::MulAdd(hn::Set(tag, factor), hn::LoadU(tag, values + x), hn::LoadU(tag, sums + x)), tag,
        sums + x);
  });
}

float subtract(const float* row, const float* origin, float* to, Index count) {
  return sum_squares(count, [&](auto tag, Index x) HWY_ATTR {
    const auto difference = hn::LoadU(tag, row + x) - hn::LoadU(tag, origin + x);
    hn::StoreU(difference, tag, to + x);
    return difference;
  });
}

void accumulate(const float* row, const float* origin, double* sums, double* counts, Index count) {
  if (counts == nullptr) {
#pragma omp simd
    for (Index x = 0; x < count; ++x) sums[x] += row[x] - origin[x];
    return;
  }
  for (Index x = 0; x < count; ++x) {
    if (std::isnan(row[x])) continue;
    sums[x] += row[x] - origin[x];
    ++counts[x];
  }
}

}  // namespace texelnet::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texelnet::simd {

HWY_EXPORT(multiply_panel);
HWY_EXPORT(greatest);
HWY_EXPORT(find_at_least);
HWY_EXPORT(squared_distance);
HWY_EXPORT(pull);
HWY_EXPORT(add_scaled);
HWY_EXPORT(subtract);
HWY_EXPORT(accumulate);

namespace {

/// `biases` moves on by `step` from one panel to the next.
void multiply_all(MatrixView<const float> rows, const Matrix<float>& panels, const float* biases,
                  Index step, Matrix<float>& products) {
  products.reshape(rows.rows(), panels.rows() * Panels::width);
  for (Index i = 0; i < panels.rows(); ++i) {
    const Rect part{i * Panels::width, 0, Panels::width, rows.rows()};
    HWY_DYNAMIC_DISPATCH(multiply_panel)
    (rows, &panels(i, 0), &panels((i + 1) % panels.rows(), 0), biases + i * step,
     products.view().block(part));
  }
}

}  // namespace

Panels::Panels(MatrixView<const float> vectors, std::span<const float> origin)
    : panels_(divide_up(vectors.rows(), width), width * vectors.columns()),
      biases_(panels_.rows() * width, -INFINITY) {
  const std::vector<float> zeros(origin.empty() ? vectors.columns() : 0);
  std::vector<float> moved(vectors.columns());
  for (Index v = 0; v < vectors.rows(); ++v) {
    biases_[v] = -0.5F * subtract(vectors.row(v), origin.empty() ? zeros : origin, moved);
    for (Index x = 0; x < vectors.columns(); ++x)
      panels_(v / width, x * width + v % width) = moved[x];
  }
}

void Panels::multiply(MatrixView<const float> rows, Matrix<float>& products) const {
  constexpr std::array<float, width> zeros{};
  multiply_all(rows, panels_, zeros.data(), 0, products);
}

void Panels::score(MatrixView<const float> rows, Matrix<float>& scores) const {
  multiply_all(rows, panels_, biases_.data(), width, scores);
}

float greatest(std::span<const float> scores, bool second) {
  return HWY_DYNAMIC_DISPATCH(greatest)(scores.data(), std::ssize(scores), second);
}

void find_at_least(std::span<const float> scores, float threshold, std::vector<int>& places) {
  places.clear();
  HWY_DYNAMIC_DISPATCH(find_at_least)(scores.data(), std::ssize(scores), threshold, places);
}

float squared_distance(std::span<const float> row, std::span<const float> unit) {
  return HWY_DYNAMIC_DISPATCH(squared_distance)(row.data(), unit.data(), std::ssize(row));
}

void pull(std::span<const float> row, float rate, std::span<float> unit) {
  HWY_DYNAMIC_DISPATCH(pull)(row.data(), rate, unit.data(), std::ssize(row));
}

void add_scaled(std::span<const float> values, float factor, std::span<float> sums) {
  HWY_DYNAMIC_DISPATCH(add_scaled)(values.data(), factor, sums.data(), std::ssize(sums));
}

float subtract(std::span<const float> row, std::span<const float> origin, std::span<float> to) {
  return HWY_DYNAMIC_DISPATCH(subtract)(row.data(), origin.data(), to.data(), std::ssize(row));
}

void accumulate(std::span<const float> row, std::span<const float> origin, std::span<double> sums,
                std::span<double> counts) {
  HWY_DYNAMIC_DISPATCH(accumulate)
  (row.data(), origin.data(), sums.data(), counts.empty() ? nullptr : counts.data(),
   std::ssize(row));
}

}  // namespace texelnet::simd
#endif
