#pragma once

#include "cuda/mlp/fusion.cuh"
#include "cuda/mlp/runner.h"
#include "cuda/runtime/launch.cuh"

namespace texelnet::cuda {

/// How the fused kernels see a page: cut into eight horizontal strips, which are laid on top of
/// each other. A *texel* is the eight pixels at one place, one from each strip. Their windows have
/// the same shape, so a single aligned vector load fetches a tap for all eight, wherever the tap
/// lies. A block owns a tile of texels, and keeps it in shared memory with a margin.
struct Strips {
  static constexpr int count = 8;
  static constexpr int run_width = warp_size;  ///< a *run* is this many texels in a row

  int reach;
  int strip_rows = 0;
  int tile_rows = 1, runs_across = 1;

  __host__ __device__ int tile_width() const { return runs_across * run_width; }
  __host__ __device__ int tile_runs() const { return runs_across * tile_rows; }
  __host__ __device__ int pitch() const { return tile_width() + 2 * reach; }
  __host__ __device__ int tile_texels() const { return pitch() * (tile_rows + 2 * reach); }

  /// From the texel at the top left of a window to a tap's.
  int offset(const mlp::Tap& tap) const { return (tap.y + reach) * pitch() + tap.x + reach; }

  dim3 blocks(const PageJob& job) const {
    return dim3(divide_up(job.width, tile_width()), divide_up(strip_rows, tile_rows));
  }

  /// Picks the tile that leaves the busiest multiprocessor the least to do, among those whose
  /// `shared_bytes(strips)` fit. Starting a tile costs as much as `start_cost` runs.
  template <class SharedBytes>
  Strips fitted(const Device& device, const PageJob& job, SharedBytes shared_bytes,
                int most_runs_across = 1, float start_cost = 0.5f) const {
    Strips best{reach, divide_up(job.height, count)};
    float least = INFINITY;
    for (int across = 1; across <= most_runs_across; ++across) {
      for (int rows = 1; rows <= 12 * most_runs_across; ++rows) {
        const Strips trial{reach, best.strip_rows, rows, across};
        if (shared_bytes(trial) > device.max_shared_bytes()) break;
        const dim3 grid = trial.blocks(job);
        const Index tiles = divide_up(Index(grid.x) * grid.y, device.multiprocessors());
        const float cost = tiles * (trial.tile_runs() + start_cost);
        if (cost < least) least = cost, best = trial;
      }
    }
    return best;
  }

  /// The rows of this block's tile that lie on the page.
  __device__ int own_rows() const {
    return min(tile_rows, strip_rows - int(blockIdx.y) * tile_rows);
  }

  /// The whole block calls `store(index, values)` for each texel of its tile and margin. A thread
  /// has the loads of `Batch` texels in flight together.
  template <int Batch = 6, class Store>
  __device__ void load_tile(const PageJob& job, Store store) const {
    const int left = blockIdx.x * tile_width() - reach, top = blockIdx.y * tile_rows - reach;
    const int strip_step = strip_rows * job.width, last_line = (job.height - 1) * job.width;

    for (int base = threadIdx.x; base < tile_texels(); base += Batch * blockDim.x) {
      float values[Batch][count];
#pragma unroll
      for (int j = 0; j < Batch; ++j) {
        const int i = base + j * blockDim.x;
        const int x = min(max(left + i % pitch(), 0), job.width - 1);
        const int first = (top + i / pitch()) * job.width + x;
#pragma unroll
        for (int strip = 0; strip < count; ++strip) {
          const unsigned at = max(min(first + strip * strip_step, last_line + x), x);
          // mlp::grey_value without a conversion: the last bit of 65536.0f is worth 1/128.
          values[j][strip] = __uint_as_float(0x47800000 | __ldg(job.grey + at)) - 65537;
        }
      }
#pragma unroll
      for (int j = 0; j < Batch; ++j) {
        if (const int i = base + j * blockDim.x; i < tile_texels()) store(i, values[j]);
      }
    }
  }

  /// Takes the network's output for one strip of the texel (x, y) of this block's tile.
  __device__ void store_pixel(const PageJob& job, int x, int y, int strip, float output) const {
    x += blockIdx.x * tile_width();
    y += blockIdx.y * tile_rows + strip * strip_rows;
    if (x >= job.width || y >= job.height) return;
    job.mask[y * job.width + x] = output > job.threshold ? mlp::text_tone : mlp::ground_tone;
    if (job.probability != nullptr) job.probability[y * job.width + x] = output;
  }
};

/// Where the taps lie in a `FloatTile`. It is passed by value, so that an offset comes through the
/// uniform data path.
struct TapOffsets {
  static constexpr int capacity = 256;

  TapOffsets(const Strips& strips, const std::vector<mlp::Tap>& taps) {
    for (std::size_t k = 0; k < taps.size(); ++k)
      bytes[k] = sizeof(float4) * strips.offset(taps[k]);
  }

  int bytes[capacity] = {};
};

/// A block's tile in fp32: one plane of float4s for strips 0 to 3, and one for strips 4 to 7.
class FloatTile {
 public:
  __host__ __device__ static int float4s(const Strips& strips) { return 2 * strips.tile_texels(); }

  /// The whole block fills it, and must then meet at a barrier.
  __device__ FloatTile(const Strips& strips, const PageJob& job, float4* shared)
      : low_(shared), high_(shared + strips.tile_texels()), pitch_(strips.pitch()) {
    strips.load_tile(job, [&](int i, const float(&x)[Strips::count]) {
      low_[i] = {x[0], x[1], x[2], x[3]};
      high_[i] = {x[4], x[5], x[6], x[7]};
    });
  }

  /// A tap of the texel (x, y).
  __device__ Float8 at(int x, int y, int tap_bytes) const {
    const auto load = [&](const float4* plane) {
      const char* corner = reinterpret_cast<const char*>(plane + y * pitch_ + x);
      return *reinterpret_cast<const float4*>(corner + tap_bytes);
    };
    return {load(low_), load(high_)};
  }

 private:
  float4 *low_, *high_;
  int pitch_;
};

}  // namespace texelnet::cuda
