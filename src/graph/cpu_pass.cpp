#include "graph/cpu_pass.h"

#include <cfloat>
#include <numeric>
#include <stdexcept>

namespace texelnet::graph::cpu {
namespace {

/// With shorter products, Winograd's transforms cost more than they save.
constexpr Index least_winograd_terms = 24;

/// How each of the four products of F(2, 3) mixes the three rows of weights.
constexpr std::array<std::array<double, 3>, 4> winograd_mix{
    {{0.5, 0.5, 0.5}, {0.5, -0.5, 0.5}, {1, 0, 0}, {0, 0, 1}}};

std::vector<TapGroup> group_taps(const Window& window) {
  std::vector<TapGroup> groups;
  for (int tap = 0; tap < window.taps; ++tap) {
    const auto distance = [&](const TapGroup& group) {
      return (tap - group.taps[0]) * window.dilation;
    };
    auto group = std::ranges::find_if(groups, [&](const TapGroup& one) {
      return distance(one) % window.stride == 0 && distance(one) / window.stride <= max_lanes;
    });
    if (group == groups.end()) group = groups.emplace(group);
    group->taps.push_back(tap);
    group->offsets.push_back(distance(*group) / window.stride);
  }
  return groups;
}

/// Appends the weights of one `Product`.
template <class Weight>
void pack_product(std::vector<float>& weights, Index channels, Index terms, const Weight& weight) {
  for (Index first = 0; first < channels; first += packed_channels) {
    for (Index k = 0; k < terms; ++k) {
      for (Index c = first; c < first + packed_channels; ++c)
        weights.push_back(c < channels ? float(weight(c, k)) : 0);
    }
  }
}

void pack_convolution(PackedPass& packed) {
  const Pass& pass = packed.pass;
  const Index row_size = pass.x.taps * packed.depth;
  std::vector<Index> places;  // of each term's weight within a filter
  for (Index row = 0, line = 0; row < (packed.winograd ? 1 : pass.y.taps); ++row) {
    for (const TapGroup& group : packed.groups) {
      for (Index channel = 0; channel < packed.depth; ++channel, ++line) {
        for (std::size_t i = 0; i < group.taps.size(); ++i) {
          packed.offsets.push_back(line * line_cells + group.offsets[i]);
          places.push_back(row * row_size + group.taps[i] * packed.depth + channel);
        }
      }
    }
  }
  const auto weight = [&](Index c, Index k, Index row = 0) {
    return pass.weights[(c * pass.y.taps + row) * row_size + places[k]];
  };
  if (!packed.winograd)
    return pack_product(packed.weights, pass.channels, std::ssize(places), weight);
  for (const std::array<double, 3>& mix : winograd_mix) {
    pack_product(packed.weights, pass.channels, std::ssize(places), [&](Index c, Index k) {
      return mix[0] * weight(c, k, 0) + mix[1] * weight(c, k, 1) + mix[2] * weight(c, k, 2);
    });
  }
}

/// The taps of the window at `first` that do not lie on a zero border.
float taps_inside(const AxisMap& map, Index first, const Window& window, Border border) {
  int count = 0;
  for (int tap = 0; tap < window.taps; ++tap)
    count += map.bordered(int(first) + tap * window.dilation, border) >= 0 ? 1 : 0;
  return float(count);
}

}  // namespace

PackedPass::PackedPass(const Graph& graph, const Pass& original)
    : pass(original),
      depth(graph.input_channels(pass)),
      winograd(pass.operation == Operation::convolution && pass.y.taps == 3 && pass.y.stride == 1 &&
               pass.y.dilation == 1 && depth * pass.x.taps >= least_winograd_terms),
      rectifies(pass.operation == Operation::convolution && !pass.steps.empty() &&
                pass.steps[0].function == Function::relu),
      groups(group_taps(pass.x)),
      zeros(pass.channels) {
  if (pass.operation == Operation::convolution) pack_convolution(*this);
  if (pass.operation == Operation::mean_pool) weights.assign(pass.x.taps, 1);
  if (pass.operation != Operation::depthwise) return;
  for (std::size_t row = 0; row < pass.weights.size(); row += pass.x.taps) {
    for (const TapGroup& group : groups) {
      for (const int tap : group.taps) weights.push_back(pass.weights[row + tap]);
    }
  }
}

Index PackedPass::scratch_size() const {
  const Index rows = winograd ? 8 : pass.y.taps;
  const bool dense = pass.operation == Operation::convolution;
  return (pass.channels + depth * (dense ? rows * std::ssize(groups) : 1)) * line_cells;
}

PassRunner::PassRunner(const PackedPass& packed, const PlannedPass& planned, const Rect& region,
                       std::span<const PlaneRows> planes, float* scratch)
    : packed_(packed),
      pass_(packed.pass),
      planned_(planned),
      region_(region),
      plane_(planes[planned.number + 1]),
      scratch_(scratch) {
  const std::span<const PlannedInput> reads = planned.reads;
  const Index left = planned.x_start + region.x / pass_.block * pass_.x.stride;
  const Index count = (region.x + region.width - 1) / pass_.block - region.x / pass_.block + 1;
  const bool takes_largest = pass_.operation == Operation::max_pool;
  for (const TapGroup& group : packed.groups) {
    const Cells cells{left + Index{group.taps[0]} * pass_.x.dilation, count + group.offsets.back(),
                      pass_.x.stride};
    for (const PlannedInput& input : reads.first(pass_.inputs.size())) {
      inputs_.emplace_back(input, planes[input.plane], cells, pass_.border,
                           takes_largest ? -FLT_MAX : 0);
    }
  }
  for (const PlannedInput& input : reads.subspan(pass_.inputs.size()))
    operands_.emplace_back(input, planes[input.plane], Cells{region.x, region.width});
  if (takes_largest || pass_.operation == Operation::mean_pool) {
    for (Index i = 0; i < count; ++i)
      counts_.push_back(taps_inside(reads[0].x, left + i * pass_.x.stride, pass_.x, pass_.border));
  }
}

Lines PassRunner::output(Index y, Index cell) const {
  return plane_.row(y).block({region_.x - plane_.region.x + cell, 0,
                              std::min(chunk_cells, region_.width - cell), pass_.channels});
}

void PassRunner::run(Index y) {
  const Index end = std::min(packed_.end_of_rows(y), region_.y + region_.height);
  for (Index cell = 0; cell < region_.width; cell += chunk_cells) {
    if (packed_.winograd) convolve_pair(y, cell);
    for (Index row = y; row < end; ++row) {
      const Lines result = output(row, cell);
      if (!packed_.winograd) operate(row, cell, result);
      apply_steps(row, cell, result);
    }
  }
}

void PassRunner::operate(Index y, Index cell, Lines result) {
  switch (pass_.operation) {
    case Operation::convolution: return convolve(y, cell, result);
    case Operation::depthwise: return filter(y, cell, result);
    case Operation::max_pool:
    case Operation::mean_pool: filter(y, cell, result); return finish_pool(y, cell, result);
    case Operation::copy: return inputs_[0].read(input_row(y, 0), cell, result);
    case Operation::depth_to_space: return depth_to_space(y, cell, result);
    case Operation::softmax:
    case Operation::log_softmax:
      inputs_[0].read(y, cell, result);
      return kernels_.softmax(result, pass_.operation == Operation::log_softmax);
    case Operation::reduce_mean: throw std::logic_error("a mean is not computed row by row");
  }
}

void PassRunner::convolve(Index y, Index cell, Lines result) {
  for (Index tap = 0, line = 0; tap < pass_.y.taps; ++tap) {
    for (std::size_t i = 0; Reader & input : inputs_) {
      const Index further = packed_.groups[i++ / pass_.inputs.size()].offsets.back();
      input.read(input_row(y, tap), cell,
                 scratch(line, input.channels(), result.columns() + further));
      line += input.channels();
    }
  }
  kernels_.multiply(
      {packed_.weights.data(), pass_.biases.data(), scratch_, packed_.offsets, packed_.rectifies},
      result);
}

/// The scratch memory holds the four transformed rows, room to read the four rows of the input, and
/// a row of output for a pair that the region holds only half of.
void PassRunner::convolve_pair(Index y, Index cell) {
  const Index top = y & ~Index{1};
  const bool has_upper = y == top;
  const bool has_lower = top + 1 < region_.y + region_.height;
  const Index cells = std::min(chunk_cells, region_.width - cell);
  const Index lines = packed_.depth * std::ssize(packed_.groups);
  for (Index i = 0, line = 0; Reader & input : inputs_) {
    const Index count = cells + packed_.groups[i++ / pass_.inputs.size()].offsets.back();
    const auto row = [&](Index tap) {
      return input.view(input_row(top, tap), cell,
                        scratch((4 + tap) * lines + line, input.channels(), count));
    };
    kernels_.winograd_input({row(has_upper ? 0 : 1), row(1), row(2), row(has_lower ? 3 : 2)},
                            scratch(line, input.channels(), count), lines * line_cells);
    line += input.channels();
  }
  const auto multiply = [&](Index number, const float* biases, Lines result,
                            Lines difference = {}) {
    kernels_.multiply({packed_.weights.data() + number * std::ssize(packed_.weights) / 4, biases,
                       scratch_ + number * lines * line_cells, packed_.offsets,
                       number >= 2 && packed_.rectifies, difference},
                      result);
  };
  const Lines unused = scratch(8 * lines, pass_.channels, cells);
  const Lines upper = has_upper ? output(top, cell) : unused;
  const Lines lower = has_lower ? output(top + 1, cell) : unused;
  multiply(0, pass_.biases.data(), upper);
  multiply(1, packed_.zeros.data(), upper, lower);
  if (has_upper) multiply(2, nullptr, upper);
  if (has_lower) multiply(3, nullptr, lower);
}

/// A depthwise convolution, or the sum or the largest value of a pool.
void PassRunner::filter(Index y, Index cell, Lines result) {
  const bool takes_largest = pass_.operation == Operation::max_pool;
  const bool weighted = pass_.operation == Operation::depthwise;
  for (Index c = 0; c < result.rows(); ++c)
    std::ranges::fill(result.row(c), weighted ? pass_.biases[c] : takes_largest ? -INFINITY : 0);
  const Index stride = weighted ? pass_.x.taps * pass_.y.taps : 0;
  for (Index tap = 0, done = 0; tap < pass_.y.taps; ++tap) {
    for (Index i = 0; const TapGroup& group : packed_.groups) {
      const Index cells = result.columns() + group.offsets.back();
      const ConstLines from =
          inputs_[i++].view(input_row(y, tap), cell, scratch(0, result.rows(), cells));
      if (takes_largest) {
        for (const Index offset : group.offsets) {
          kernels_.apply(Function::max, from.block({offset, 0, result.columns(), result.rows()}),
                         result);
        }
      } else {
        const Index taps = std::ssize(group.taps);
        kernels_.filter(from, group.offsets, {&packed_.weights[done], result.rows(), taps, stride},
                        result);
        if (weighted) done += taps;
      }
    }
  }
}

void PassRunner::finish_pool(Index y, Index cell, Lines result) {
  const float down = taps_inside(planned_.reads[0].y, input_row(y, 0), pass_.y, pass_.border);
  const bool averages = pass_.operation == Operation::mean_pool;
  for (Index c = 0; c < result.rows(); ++c) {
    for (Index i = 0; i < result.columns(); ++i) {
      const float count = down * counts_[cell + i];
      result(c, i) = count == 0 ? 0 : result(c, i) / (averages ? count : 1);
    }
  }
}

void PassRunner::depth_to_space(Index y, Index cell, Lines result) {
  const Index block = pass_.block;
  const Index left = region_.x + cell;
  const Index first = left / block;
  const Index cells = (left + result.columns() - 1) / block - first + 1;
  const ConstLines from =
      inputs_[0].view(y / block, first - region_.x / block,
                      scratch(0, block * result.rows(), cells), y % block * block * result.rows());
  for (Index start = 0; start < std::min(block, result.columns()); ++start) {
    const Index x = left + start;
    for (Index c = 0; c < result.rows(); ++c) {
      const float* value = &from(x % block * result.rows() + c, x / block - first);
      for (Index i = start; i < result.columns(); i += block) result(c, i) = *value++;
    }
  }
}

void PassRunner::apply_steps(Index y, Index cell, Lines result) {
  for (Index i = 0; const Step& step : std::span(pass_.steps).subspan(packed_.rectifies ? 1 : 0)) {
    ConstLines operand(step.constants.data(), result.rows(), 1, 1);
    if (step.input) {
      Reader& reader = operands_[i++];
      operand = reader.view(y, cell, scratch(0, reader.channels(), result.columns()));
      if (operand.rows() == 1) operand = {operand.data(), result.rows(), result.columns(), 0};
    }
    kernels_.apply(step.function, operand, result);
  }
}

void reduce_mean(const Pass& pass, const PlannedPass& planned, std::span<const PlaneRows> planes) {
  const PlaneRows& plane = planes[planned.number + 1];
  const PlannedInput& input = planned.reads[0];
  const Rect& covered = planned.reduced;
  const bool across = pass.width == 1;
  const bool down = pass.height == 1;
  const auto count = double((across ? covered.width : 1) * (down ? covered.height : 1));
#pragma omp parallel for
  for (Index c = 0; c < plane.channels; ++c) {
    Reader reader(input, planes[input.plane], {covered.x, covered.width});
    Matrix<double> sums(plane.region.height, plane.region.width);
    std::array<float, line_cells> spare{};
    for (Index v = 0; v < covered.height; ++v) {
      double* row = &sums(down ? 0 : v, 0);
      for (Index cell = 0; cell < covered.width; cell += chunk_cells) {
        const Index cells = std::min(chunk_cells, covered.width - cell);
        const float* values =
            reader.view(covered.y + v, cell, {spare.data(), 1, cells, 0}, c).data();
        if (across) {
          *row += std::reduce(values, values + cells, 0.0);
        } else {
          std::transform(values, values + cells, row + cell, row + cell, std::plus());
        }
      }
    }
    for (Index y = 0; y < sums.rows(); ++y) {
      std::ranges::transform(sums.row(y), &plane.row(plane.region.y + y)(c, 0),
                             [&](double sum) { return float(sum / count); });
    }
  }
}

}  // namespace texelnet::graph::cpu
