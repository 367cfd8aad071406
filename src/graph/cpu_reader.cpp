#include "graph/cpu_reader.h"

#include <sys/mman.h>

namespace texelnet::graph::cpu {

float* Buffer::reserve(Index floats) {
  if (floats <= floats_) return values_.get();
  constexpr Index huge_page = 2 << 20;
  const Index bytes = (floats + 2 * max_lanes) * Index{sizeof(float)};
  const Index alignment = bytes < huge_page ? 64 : huge_page;
  *this = {};
  values_.reset(static_cast<float*>(std::aligned_alloc(alignment, round_up(bytes, alignment))));
  if (!values_) throw std::bad_alloc();
  // The first touch of small pages would take as long as a light pass.
  if (alignment == huge_page) madvise(values_.get(), round_up(bytes, alignment), MADV_HUGEPAGE);
  floats_ = floats;
  return values_.get();
}

Reader::Reader(const PlannedInput& input, const PlaneRows& plane, const Cells& cells, Border border,
               float outside)
    : y_(input.y),
      plane_(plane),
      border_(border),
      outside_(outside),
      blends_rows_(input.filter == Filter::linear),
      skips_cells_(input.x.scale * cells.stride > input.x.divisor) {
  const AxisMap& x = input.x;
  if (x.is_identity() && cells.stride == 1 && cells.first >= 0 &&
      cells.first + cells.count <= std::min(x.length, x.origin + x.stored)) {
    start_ = cells.first - plane.region.x;
    return;
  }
  firsts_.resize(cells.count + max_lanes, -1);
  seconds_ = firsts_;
  weights_.resize(firsts_.size());
  const int shift = x.origin - int(plane.region.x);
  for (Index i = 0; i < cells.count; ++i) {
    const int u = x.bordered(int(cells.first + i * cells.stride), border);
    if (u < 0) continue;
    const Sample sample = x.sample(u);
    firsts_[i] = sample.first + shift;
    seconds_[i] = sample.second + shift;
    weights_[i] = sample.weight;
    blends_cells_ |= input.filter == Filter::linear && sample.weight > 0;
  }
}

void Reader::read(Index v, Index cell, Lines lines, Index channel) {
  const ConstLines found = view(v, cell, lines, channel);
  if (found.data() != lines.data()) kernels_.copy(found, lines);
}

ConstLines Reader::view(Index v, Index cell, Lines spare, Index channel) {
  const int inside = y_.bordered(int(v), border_);
  if (inside < 0) {
    for (Index c = 0; c < spare.rows(); ++c) std::ranges::fill(spare.row(c), outside_);
    return spare;
  }
  const Sample sample = y_.sample(inside);
  const auto row = [&](int stored) {
    return plane_.row(y_.origin + stored).row_range(channel, spare.rows());
  };
  const bool blends = blends_rows_ && sample.weight > 0;
  const Index count = spare.columns();
  const Index first = firsts_.empty() ? start_ + cell : firsts_[cell];
  const bool side_by_side = firsts_.empty() || (!skips_cells_ && !blends_cells_ && first >= 0 &&
                                                firsts_[cell + count - 1] == first + count - 1);
  if (side_by_side && !blends) return row(sample.first).block({first, 0, count, spare.rows()});

  sample_row(row(sample.first), cell, spare);
  if (blends) {
    const Lines lower(lower_.reserve(spare.rows() * line_cells), spare.rows(), count, line_cells);
    sample_row(row(sample.second), cell, lower);
    std::array<float, line_cells> weights;
    weights.fill(sample.weight);
    kernels_.blend(lower, weights.data(), spare);
  }
  return spare;
}

void Reader::sample_row(ConstLines row, Index cell, Lines lines) {
  if (firsts_.empty())
    return kernels_.copy(row.block({start_ + cell, 0, lines.columns(), lines.rows()}), lines);
  kernels_.gather(row, &firsts_[cell], outside_, lines);
  if (!blends_cells_) return;
  const Lines right(right_.reserve(lines.rows() * line_cells), lines.rows(), lines.columns(),
                    line_cells);
  kernels_.gather(row, &seconds_[cell], outside_, right);
  kernels_.blend(right, &weights_[cell], lines);
}

}  // namespace texelnet::graph::cpu
