// fp32 pages with one hidden layer, such as the paper's. With no second layer to feed, a thread can
// keep its pixels to itself: there are no shuffles, and 30 units are not padded to 32.

#include "cuda/mlp/activation.cuh"
#include "cuda/mlp/strips.cuh"
#include "cuda/runtime/buffer.h"

namespace texelnet::cuda {
namespace {

constexpr int warps = 16, most_pieces = 2 * warps;

/// The hidden units are worked out this many at a time.
constexpr int chunk_units = 10;

/// One number for each unit of a chunk.
struct alignas(16) Row {
  float at[chunk_units];
};

struct ShallowPlan {
  int taps, chunks;
  Activation head;
  float head_bias;
  /// For each chunk: its biases, its weights in the head, and its weights for each tap. They are
  /// read from shared memory; the nearest constant cache holds only 2 KiB, and would thrash.
  const Row* rows;

  __host__ __device__ int float4s() const { return chunks * (2 + taps) * sizeof(Row) / 16; }
};

/// What one chunk of units adds to the head's sums for the eight pixels of texel (x, y).
template <Activation Hidden>
__device__ Float8 chunk_sums(const ShallowPlan& plan, const TapOffsets& taps, const Row* rows,
                             const FloatTile& tile, int x, int y) {
  float sums[chunk_units][Strips::count];
  const auto add_tap = [&](int k, bool first) {
    const Float8 pixels = tile.at(x, y, taps.bytes[k]);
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

  Float8 outputs({}, {});
  with_prescaled(Hidden, [&](auto activation) {
    const Row weights = rows[1];
#pragma unroll
    for (int i = 0; i < chunk_units * Strips::count; ++i) {
      const int u = i / Strips::count, s = i % Strips::count;
      outputs.at[s] += weights.at[u] * activation(sums[u][s]);
    }
  });
  return outputs;
}

/// A block owns a multiprocessor and a tile, a warp one run at a time, and a thread one texel.
/// A last few runs would leave most warps idle, so their chunks are dealt out one by one, and the
/// pieces are added up afterwards in the same order.
template <Activation Hidden>
__global__ void __launch_bounds__(warps* warp_size, 1)
    page_kernel(ShallowPlan plan, PageJob job, Strips strips,
                const __grid_constant__ TapOffsets taps) {
  extern __shared__ float4 shared[];
  const Row* rows = reinterpret_cast<const Row*>(shared);
  const FloatTile tile(strips, job, shared + plan.float4s());
  copy_to_shared(reinterpret_cast<const float4*>(plan.rows), plan.float4s(), shared);
  __syncthreads();

  // The shuffle shows the compiler that a warp stays together, so it can use uniform registers.
  const int warp = __shfl_sync(all_lanes, threadIdx.x / warp_size, 0),
            lane = threadIdx.x % warp_size;
  Float8* pieces =
      reinterpret_cast<Float8*>(shared + plan.float4s() + FloatTile::float4s(strips)) + lane;
  const int runs = strips.runs_across * strips.own_rows();
  const int dealt = runs % warps * plan.chunks <= most_pieces ? runs % warps : 0,
            whole = runs - dealt;
  const auto x_of = [&](int run) { return run % strips.runs_across * warp_size + lane; };
  const auto y_of = [&](int run) { return run / strips.runs_across; };
  const auto store = [&](int run, const Float8& sums) {
#pragma unroll
    for (int s = 0; s < Strips::count; ++s) {
      strips.store_pixel(job, x_of(run), y_of(run), s,
                         activate(plan.head, sums.at[s] + plan.head_bias));
    }
  };

  for (int task = warp; task < whole + dealt * plan.chunks; task += warps) {
    const int piece = task - whole;
    const int run = piece < 0 ? task : whole + piece / plan.chunks;
    const int first = piece < 0 ? 0 : piece % plan.chunks,
              end = piece < 0 ? plan.chunks : first + 1;
    Float8 sums({}, {});
#pragma unroll 1
    for (int chunk = first; chunk < end; ++chunk) {
      sums += chunk_sums<Hidden>(plan, taps, rows + chunk * (2 + plan.taps), tile, x_of(run),
                                 y_of(run));
    }
    if (piece < 0) {
      store(run, sums);
    } else {
      pieces[piece * warp_size] = sums;
    }
  }
  __syncthreads();
  if (warp >= dealt) return;
  Float8 sums({}, {});
  for (int chunk = 0; chunk < plan.chunks; ++chunk)
    sums += pieces[(warp * plan.chunks + chunk) * warp_size];
  store(whole + warp, sums);
}

/// A choice at run time costs the inner loop its best registers, and 7% of its speed.
auto kernel_for(Activation hidden) {
  switch (hidden) {
    case Activation::sigmoid: return &page_kernel<Activation::sigmoid>;
    case Activation::tanh: return &page_kernel<Activation::tanh>;
    case Activation::relu: return &page_kernel<Activation::relu>;
    case Activation::identity:
    case Activation::softmax: break;  // `fuse_shallow` takes no hidden softmax.
  }
  return &page_kernel<Activation::identity>;
}

class ShallowPage final : public Runner<PageJob> {
 public:
  ShallowPage(const Device& device, const mlp::ImageModel& model)
      : device_(device),
        kernel_(kernel_for(model.network().layers()[0].activation)),
        strips_{model.reach()},
        taps_(model.taps()),
        rows_(device) {
    allow_all_shared_memory(device, kernel_);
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
    plan_ = {taps, chunks, head.activation, head.biases[0], rows_.data()};
  }

  bool fits() const { return shared_bytes(strips_) <= device_.max_shared_bytes(); }
  std::string method() const override { return "fused"; }

  void run(const PageJob& job) override {
    const Strips strips = strips_.fitted(
        device_, job, [&](auto trial) { return shared_bytes(trial); }, 4, warps / 2);
    launch(device_, kernel_, {strips.blocks(job), warps * warp_size, shared_bytes(strips)}, plan_,
           job, strips, TapOffsets(strips, taps_));
  }

 private:
  Index shared_bytes(const Strips& strips) const {
    return Index{16} * (plan_.float4s() + FloatTile::float4s(strips)) +
           most_pieces * warp_size * sizeof(Float8);
  }

  const Device& device_;
  decltype(kernel_for({})) kernel_;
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
