#include "cuda/mlp/float_layers.cuh"
#include "cuda/mlp/probe.cuh"
#include "cuda/mlp/stage.cuh"

namespace texelnet::cuda {
namespace {

constexpr int width = 64, max_warps = 16, most_taps = 512;
using Warp = FloatWarp<width>;
static_assert(Warp::samples == warp_size);

/// Taps that are gathered before they are multiplied.
constexpr int lot = 32;

template <bool Bilinear>
__device__ void gather_float8(Warp& warp, const float* arena, const Probe* probes, int first, int x,
                              int y) {
  float values[8];
#pragma unroll
  for (int i = 0; i < 8; ++i) values[i] = read<Bilinear>(arena, probes[i], x, y);
#pragma unroll
  for (int i = 0; i < 8; ++i) warp.put_own(first + i, values[i]);
}

/// A block owns a copy of the parameters, and stays for the whole plane. A warp owns 32 cells of a
/// row at a time, and the block's warps lie under each other, so that they share lines of the
/// cache. Each lane reads the taps of its own cell. A bit of `coarse` marks eight taps that
/// interpolate.
__global__ void __launch_bounds__(max_warps* warp_size)
    stage_kernel(const __grid_constant__ FloatPlan plan, StageJob job,
                 const Probe* __restrict__ all_probes, std::uint64_t coarse) {
  extern __shared__ float4 shared[];
  const int taps = plan.layers[0].inputs, warps = blockDim.x / warp_size;
  const int lane = threadIdx.x % warp_size, index = threadIdx.x / warp_size;
  float4* scratches = shared + plan.float4s;
  auto* probes = reinterpret_cast<Probe*>(scratches + warps * Warp::scratch_float4s);
  copy_to_shared(plan.parameters, plan.float4s, shared);
  for (int i = threadIdx.x; i < round_up(taps, 8); i += blockDim.x) probes[i] = all_probes[i];
  __syncthreads();

  Warp warp(plan, shared, scratches + index * Warp::scratch_float4s);
  const int across = divide_up(job.cells.width, warp_size);
  for (int tile = blockIdx.x;; tile += gridDim.x) {
    const int left = tile % across * warp_size, y = tile / across * warps + index;
    if (y >= job.cells.height) return;
    const float4* weights = warp.start(0);
    for (int done = 0; done < taps; done += lot) {
      const int count = min(lot, taps - done);
#pragma unroll 1
      for (int k = 0; k < count; k += 8) {
        if (coarse >> (done + k) / 8 & 1) {
          gather_float8<true>(warp, job.arena, probes + done + k, k, left + lane, y);
        } else {
          gather_float8<false>(warp, job.arena, probes + done + k, k, left + lane, y);
        }
      }
      warp.add_scratch(weights + done * Warp::row_float4s, count);
    }
    warp.finish([&](int sample, int output, float value) {
      const int x = left + 8 * warp.group() + sample;
      if (x < job.cells.width) job.store(y * job.cells.width + x, output, value);
    });
  }
}

class FloatStage final : public StageRunner {
 public:
  FloatStage(const Device& device, const mlp::Stage& stage, int level)
      : device_(device),
        taps_(stage.taps),
        level_(level),
        network_(device, stage.network),
        probes_(device) {
    allow_all_shared_memory(device, stage_kernel);
    while (warps_ > 0 && shared_bytes() > device.max_shared_bytes()) warps_ -= 4;
  }

  bool fits() const { return warps_ > 0; }

  void place(const mlp::PlaneLayout& layout) override {
    std::vector<Probe> probes;
    coarse_ = 0;
    for (const mlp::PlacedTap& tap : layout.place(taps_)) {
      probes.push_back(probe_of(tap, level_));
      coarse_ |= std::uint64_t{probes.back().shift > 0} << (probes.size() - 1) / 8;
    }
    probes.resize(round_up(probes.size(), 8), Probe(probes.back()));
    probes_.upload(probes);
  }

  void run(const StageJob& job) override {
    launch(device_, stage_kernel,
           {unsigned(device_.multiprocessors()), unsigned(warps_ * warp_size), shared_bytes()},
           network_.plan(), job, probes_.data(), coarse_);
  }

 private:
  Index shared_bytes() const {
    return Index{16} * (network_.plan().float4s + warps_ * Warp::scratch_float4s) +
           round_up(taps_.size(), 8) * sizeof(Probe);
  }

  const Device& device_;
  std::vector<mlp::Tap> taps_;
  int level_, warps_ = max_warps;
  std::uint64_t coarse_ = 0;
  PackedNetwork<width> network_;
  Buffer<Probe> probes_;
};

}  // namespace

std::unique_ptr<StageRunner> fuse_float_stage(const Device& device, const mlp::Stage& stage,
                                              int level) {
  const int needed = fused_width(stage.network);
  if (needed == 0 || needed > width || stage.taps.size() > most_taps ||
      stage.network.layers().back().activation == Activation::softmax) {
    return nullptr;
  }
  auto runner = std::make_unique<FloatStage>(device, stage, level);
  return runner->fits() ? std::move(runner) : nullptr;
}

}  // namespace texelnet::cuda
