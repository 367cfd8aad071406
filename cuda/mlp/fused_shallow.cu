// fp32 pages with one hidden layer, such as the paper's. With no second layer to feed, a thread can
// keep its pixels to itself: there are no shuffles, and 30 units are not padded to 32.

#include "cuda/mlp/activation.cuh"
#include "cuda/mlp/strips.cuh"
#include "cuda/runtime/buffer.h"

namespace texelnet::cuda {
namespace {

constexpr int warps = 16, schedulers = 4;

/// The hidden units are worked out this many at a time.
constexpr int chunk_units = 10;

/// One number for each unit of a chunk.
struct alignas(16) Row {
  float at[chunk_units];
};

struct ShallowPlan {
  int taps, chunks;
  Activation hidden, head;
  float head_bias;
  /// For each chunk: its biases, its weights in the head, and its weights for each tap. They are
  /// read from shared memory; the nearest constant cache holds only 2 KiB, and would thrash.
  const Row* rows;

  __host__ __device__ int float4s() const { return chunks * (2 + taps) * sizeof(Row) / 16; }
};

/// Adds one chunk of units to the head's sums for the eight pixels of texel (x, y).
__device__ void add_chunk(const ShallowPlan& plan, const TapOffsets& taps, const Row* rows,
                          const FloatTile& tile, int x, int y, float (&outputs)[Strips::count]) {
  float sums[chunk_units][Strips::count];
  const auto add_tap = [&](int k, bool first) {
    const Eight pixels = tile.at(x, y, taps.bytes[k]);
    const Row weights = rows[2 + k];
#pragma unroll
    for (int i = 0; i < chunk_units * Strips::count; ++i) {
      // Back and forth, so that each multiply-add shares an operand with the one before.
      const int u = i / Strips::count, s = u % 2 == 0 ? i % Strips::count : 7 - i % Strips::count;
      sums[u][s] = fmaf(weights.at[u], pixels.at[s], first ? rows[0].at[u] : sums[u][s]);
    }
  };
  add_tap(0, true);
#pragma unroll 8
  for (int k = 1; k < plan.taps; ++k) add_tap(k, false);

  with_prescaled(plan.hidden, [&](auto activation) {
#pragma unroll
    for (int i = 0; i < chunk_units * Strips::count; ++i) {
      const int u = i / Strips::count, s = i % Strips::count;
      outputs[s] += rows[1].at[u] * activation(sums[u][s]);
    }
  });
}

/// A block owns a multiprocessor and a tile, a warp one run at a time, and a thread one texel.
__global__ void __launch_bounds__(warps* warp_size, 1)
    page_kernel(ShallowPlan plan, PageJob job, Strips strips,
                const __grid_constant__ TapOffsets taps) {
  extern __shared__ float4 shared[];
  copy_to_shared(reinterpret_cast<const float4*>(plan.rows), plan.float4s(), shared);
  const FloatTile tile(strips, job, shared + plan.float4s());
  __syncthreads();

  // The shuffle shows the compiler that a warp stays together, so it can use uniform registers.
  for (int run = __shfl_sync(all_lanes, threadIdx.x / warp_size, 0);
       run < strips.runs_across * strips.own_rows(); run += warps) {
    const int x = run % strips.runs_across * warp_size + threadIdx.x % warp_size;
    const int y = run / strips.runs_across;
    float outputs[Strips::count] = {};
#pragma unroll 1
    for (int chunk = 0; chunk < plan.chunks; ++chunk) {
      const Row* rows = reinterpret_cast<const Row*>(shared) + chunk * (2 + plan.taps);
      add_chunk(plan, taps, rows, tile, x, y, outputs);
    }
#pragma unroll
    for (int s = 0; s < Strips::count; ++s) {
      strips.store_pixel(job, x, y, s, activate(plan.head, outputs[s] + plan.head_bias));
    }
  }
}

class ShallowPage final : public Runner<PageJob> {
 public:
  ShallowPage(const Device& device, const mlp::ImageModel& model)
      : device_(device), strips_{model.reach()}, taps_(model.taps()), rows_(device) {
    allow_all_shared_memory(device, page_kernel);
    const mlp::Layer& hidden = model.network().layers()[0];
    const mlp::Layer& head = model.network().layers()[1];
    const int taps = int(hidden.inputs()), chunks = int(divide_up(hidden.units(), chunk_units));
    const float scale = prescale(hidden.activation);
    std::vector<Row> all(chunks * (2 + taps));
    for (int unit = 0; unit < hidden.units(); ++unit) {
      Row* rows = &all[unit / chunk_units * (2 + taps)];
      const int u = unit % chunk_units;
      rows[0].at[u] = scale * hidden.biases[unit];
      rows[1].at[u] = head.weights(0, unit);
      for (int k = 0; k < taps; ++k) rows[2 + k].at[u] = scale * hidden.weights(unit, k);
    }
    rows_.upload(all);
    plan_ = {taps, chunks, hidden.activation, head.activation, head.biases[0], rows_.data()};
  }

  bool fits() const { return shared_bytes(strips_) <= device_.max_shared_bytes(); }
  std::string method() const override { return "fused"; }

  void run(const PageJob& job) override {
    const Strips strips = strips_.fitted(
        device_, job, [&](auto trial) { return shared_bytes(trial); }, 4, schedulers);
    launch(device_, page_kernel, {strips.blocks(job), warps * warp_size, shared_bytes(strips)},
           plan_, job, strips, TapOffsets(strips, taps_));
  }

 private:
  Index shared_bytes(const Strips& strips) const {
    return Index{16} * (plan_.float4s() + FloatTile::float4s(strips));
  }

  const Device& device_;
  Strips strips_;
  std::vector<mlp::Tap> taps_;
  Buffer<Row> rows_;
  ShallowPlan plan_;
};

}  // namespace

PageRunner fuse_shallow(const Device& device, const mlp::ImageModel& model) {
  const std::vector<mlp::Layer>& layers = model.network().layers();
  if (layers.size() != 2 || layers[0].activation == Activation::softmax ||
      model.taps().size() > TapOffsets::capacity) {
    return nullptr;
  }
  auto runner = std::make_unique<ShallowPage>(device, model);
  return runner->fits() ? std::move(runner) : nullptr;
}

}  // namespace texelnet::cuda
