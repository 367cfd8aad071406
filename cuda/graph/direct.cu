#include "cuda/graph/direct.h"
#include "cuda/graph/steps.cuh"

namespace texelnet::cuda::passes {
namespace {

using graph::Operation;
using Column = Cells<1>;
using Values = float4[Column::count];

constexpr int column_threads = 128, mean_threads = 512;

/// The four rows of a column lie `block` apart, so that in a `depth_to_space` they all read the
/// same channels.
__device__ Column column_of(const DirectJob& job, int number) {
  const Division place = divide(number, job.columns), band = divide(place.quotient, job.block);
  const int block = job.block.divisor;
  const int y = job.output.region.top + band.quotient * Column::rows * block + band.remainder;
  return {{job.output.region.left + place.remainder}, {y, y + block, y + 2 * block, y + 3 * block}};
}

__device__ Taps taps_of(const DirectJob& job, const Column& cells, int across, int down) {
  Column moved{{job.x.start + job.x.stride * cells.x[0] + job.x.dilation * across}};
#pragma unroll
  for (int i = 0; i < cells.rows; ++i)
    moved.y[i] = job.y.start + job.y.stride * cells.y[i] + job.y.dilation * down;
  return {job.input, job.border, moved};
}

/// Calls `visit(tap, taps)` for this thread's share of the window.
template <class Visit>
__device__ void for_each_tap(const DirectJob& job, const Column& cells, Visit visit) {
  const int lanes = 1 << job.lane_bits;
  for (int tap = threadIdx.x & (lanes - 1); tap < job.x.taps * job.y.taps; tap += lanes) {
    const Division place = divide(tap, job.taps_across);
    visit(tap, taps_of(job, cells, place.remainder, place.quotient));
  }
}

__device__ float4 from_lane(float4 value, int flipped_bits) {
  return combine(value, value,
                 [=](float x, float) { return __shfl_xor_sync(all_lanes, x, flipped_bits); });
}

__device__ float4 sum_of(float4 a, float4 b) {
  return combine(a, b, [](float x, float y) { return x + y; });
}

__device__ void convolve(const DirectJob& job, const Column& cells, int quad, Values& sums) {
  const float4* weights = job.weights + 4 * quad;
  for_each_tap(job, cells, [&](int, const Taps& taps) {
    const auto add = [&](const PlaneReader& reader) {
#pragma unroll 1
      for (int k = 0; 4 * k < reader.plane.channels; ++k, weights += 4 * job.weight_quads) {
        const float4 matrix[] = {__ldg(weights), __ldg(weights + 1), __ldg(weights + 2),
                                 __ldg(weights + 3)};
        Values values;
        taps.read(reader, k, values);
#pragma unroll
        for (int i = 0; i < cells.count; ++i) sums[i] = multiply_add(values[i], matrix, sums[i]);
      }
    };
    add(job.input);
#pragma unroll 1
    for (int input = 1; input < job.input_count; ++input) add(job.readers[input]);
  });
}

__device__ void filter_depthwise(const DirectJob& job, const Column& cells, int quad,
                                 Values& sums) {
  for_each_tap(job, cells, [&](int tap, const Taps& taps) {
    Values values;
    taps.read(job.input, quad, values);
    const float4 weights = __ldg(job.weights + tap * job.weight_quads + quad);
#pragma unroll
    for (int i = 0; i < cells.count; ++i) sums[i] = multiply_add(values[i], weights, sums[i]);
  });
}

template <bool IsMax>
__device__ void pool(const DirectJob& job, const Column& cells, int quad, Values& pooled) {
  constexpr float neutral = IsMax ? -INFINITY : 0;
  const auto merge = [](float a, float b) { return IsMax ? fmaxf(a, b) : a + b; };
  int counts[cells.count] = {};
#pragma unroll
  for (float4& value : pooled) value = splat(neutral);
  for_each_tap(job, cells, [&](int, const Taps& taps) {
    Values values;
    taps.read(job.input, quad, values, neutral);
#pragma unroll
    for (int i = 0; i < cells.count; ++i) {
      pooled[i] = combine(pooled[i], values[i], merge);
      counts[i] += taps.on_zero_border(i) ? 0 : 1;
    }
  });
#pragma unroll
  for (int i = 0; i < cells.count; ++i) {
#pragma unroll 1
    for (int bit = 0; bit < job.lane_bits; ++bit) {
      pooled[i] = combine(pooled[i], from_lane(pooled[i], 1 << bit), merge);
      counts[i] += __shfl_xor_sync(all_lanes, counts[i], 1 << bit);
    }
    if (!IsMax) pooled[i] = multiply_add(pooled[i], splat(fast_reciprocal(counts[i])), {});
    if (counts[i] == 0) pooled[i] = {};
  }
}

/// The channels that make a quad need not be a quad of the input, so they are read one by one.
__device__ void depth_to_space(const DirectJob& job, const Column& cells, int quad,
                               Values& values) {
  const Division x = divide(cells.x[0], job.block), y = divide(cells.y[0], job.block);
  const Column from{{x.quotient}, {y.quotient, y.quotient + 1, y.quotient + 2, y.quotient + 3}};
  const int first = (y.remainder * job.block.divisor + x.remainder) * job.output.channels;
#pragma unroll 1
  for (int c = min(4 * quad + 4, job.output.channels) - 1; c >= 4 * quad; --c) {
    Values quads;
    read(job.input, from, (first + c) >> 2, quads);
    const int place = (first + c) & 3;
#pragma unroll
    for (int i = 0; i < cells.count; ++i) {
      const float4 q = quads[i];
      const float value = place == 0 ? q.x : place == 1 ? q.y : place == 2 ? q.z : q.w;
      values[i] = {value, values[i].x, values[i].y, values[i].z};
    }
  }
}

__device__ void finish(const DirectJob& job, const Column& cells, int quad, Values& values) {
  apply_steps(job.steps, job.step_count, job.readers, cells, quad, values);
  clear_padding(values, quad, job.output.channels);
  Writer writer;
  writer.write(job.output, job.output.region, cells, quad, values);
  writer.report(job.overflowed);
}

/// A thread owns one quad of a column of four cells. In a pool of few cells, neighbouring lanes
/// share its taps.
template <Operation Kind>
__global__ void __launch_bounds__(column_threads)
    column_kernel(const __grid_constant__ DirectJob job) {
  const Division owned =
      divide((blockIdx.x * column_threads + threadIdx.x) >> job.lane_bits, job.quads);
  const int quad = owned.remainder;
  const int input_quad = min(quad, job.input.plane.quads - 1);
  const Column cells = column_of(job, owned.quotient);
  const float4 bias = Kind <= Operation::depthwise ? __ldg(job.biases + quad) : float4{};
  Values values = {bias, bias, bias, bias};
  await_previous_kernel();
  if constexpr (Kind == Operation::convolution) {
    convolve(job, cells, quad, values);
  } else if constexpr (Kind == Operation::depthwise) {
    filter_depthwise(job, cells, input_quad, values);
  } else if constexpr (Kind == Operation::copy) {
    taps_of(job, cells, 0, 0).read(job.input, input_quad, values);
  } else if constexpr (Kind == Operation::depth_to_space) {
    depth_to_space(job, cells, quad, values);
  } else {
    pool<Kind == Operation::max_pool>(job, cells, input_quad, values);
    if ((threadIdx.x & ((1 << job.lane_bits) - 1)) != 0) return;
  }
  finish(job, cells, quad, values);
}

/// A thread owns all channels of a column of four cells.
__global__ void __launch_bounds__(column_threads)
    softmax_kernel(const __grid_constant__ DirectJob job) {
  const Column cells = column_of(job, blockIdx.x * column_threads + threadIdx.x);
  const PlaneReader& reader = job.input;
  float tops[] = {-3e38f, -3e38f, -3e38f, -3e38f}, totals[cells.count] = {};
  await_previous_kernel();
  Values values;
  for (int quad = 0; 4 * quad < job.output.channels; ++quad) {
    read(reader, cells, quad, values);
#pragma unroll
    for (int i = 0; i < cells.count * 4; ++i) {
      const float4 q = values[i / 4];
      const float value = i % 4 == 0 ? q.x : i % 4 == 1 ? q.y : i % 4 == 2 ? q.z : q.w;
      if (4 * quad + i % 4 >= job.output.channels) continue;
      const float lesser = __expf(-fabsf(value - tops[i / 4]));
      totals[i / 4] = value > tops[i / 4] ? totals[i / 4] * lesser + 1 : totals[i / 4] + lesser;
      tops[i / 4] = fmaxf(tops[i / 4], value);
    }
  }
  for (int quad = 0; quad < job.output.quads; ++quad) {
    read(reader, cells, min(quad, reader.plane.quads - 1), values);
#pragma unroll
    for (int i = 0; i < cells.count; ++i) {
      values[i] = combine(values[i], splat(tops[i]), [&](float value, float top) {
        const float logarithm = value - top - __logf(totals[i]);
        return job.operation == Operation::softmax ? __expf(logarithm) : logarithm;
      });
    }
    finish(job, cells, quad, values);
  }
}

/// A block owns one quad of one cell.
__global__ void __launch_bounds__(mean_threads) mean_kernel(const __grid_constant__ DirectJob job) {
  const Division owned = divide(blockIdx.x, job.quads), place = divide(owned.quotient, job.columns);
  const int quad = owned.remainder;
  const int x = job.output.region.left + place.remainder,
            y = job.output.region.top + place.quotient;
  const PlaneReader& reader = job.input;
  await_previous_kernel();
  float4 sum{};
  for (int tap = threadIdx.x; tap < job.x.taps * divide_up(job.y.taps, 4); tap += blockDim.x) {
    const Division at = divide(tap, job.taps_across);
    const int down = 4 * at.quotient, v = job.y.start + y + down;
    Values values;
    read(reader, Column{{job.x.start + x + at.remainder}, {v, v + 1, v + 2, v + 3}},
         min(quad, reader.plane.quads - 1), values);
#pragma unroll
    for (int i = 0; i < Column::count; ++i)
      sum = sum_of(sum, down + i < job.y.taps ? values[i] : float4{});
  }
  auto* sums = &shared_at<float4>(shared_start());
  sums[threadIdx.x] = sum;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] = sum_of(sums[threadIdx.x], sums[threadIdx.x + half]);
  }
  if (threadIdx.x != 0) return;
  Values mean = {multiply_add(sums[0], splat(1 / (float(job.x.taps) * job.y.taps)), {})};
  clear_padding(mean, quad, job.output.channels);
  Writer writer;
  writer.write(job.output, job.output.region, Column{{x}, {y, -1, -1, -1}}, quad, mean);
  writer.report(job.overflowed);
}

}  // namespace

void enqueue(const Device& device, const DirectJob& job) {
  const Region& region = job.output.region;
  const auto by_columns = [&](void (*kernel)(DirectJob), int threads_each) {
    const int block = job.block.divisor;
    const Index columns =
        Index{region.width} * divide_up(region.height, Column::rows * block) * block;
    const auto blocks = unsigned(divide_up(columns * threads_each, column_threads));
    launch_early(device, kernel, {blocks, column_threads}, job);
  };
  const int threads = job.output.quads << job.lane_bits;
  using enum Operation;
  switch (job.operation) {
    case convolution: return by_columns(column_kernel<convolution>, threads);
    case depthwise: return by_columns(column_kernel<depthwise>, threads);
    case max_pool: return by_columns(column_kernel<max_pool>, threads);
    case mean_pool: return by_columns(column_kernel<mean_pool>, threads);
    case copy: return by_columns(column_kernel<copy>, threads);
    case depth_to_space: return by_columns(column_kernel<depth_to_space>, threads);
    case softmax:
    case log_softmax: return by_columns(softmax_kernel, 1);
    case reduce_mean: {
      const auto block =
          std::bit_floor(std::clamp(job.x.taps * 1u * job.y.taps / 8, 32u, 1u * mean_threads));
      const unsigned blocks = region.width * region.height * job.output.quads;
      return launch_early(device, mean_kernel, {blocks, block, Index(block * sizeof(float4))}, job);
    }
  }
}

}  // namespace texelnet::cuda::passes
