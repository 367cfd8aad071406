#include "cuda/mlp/half_layers.cuh"
#include "cuda/mlp/probe.cuh"
#include "cuda/mlp/stage.cuh"
#include "cuda/runtime/launch.cuh"

namespace texelnet::cuda {
namespace {

constexpr int warps = 4, most_taps = 512;

template <bool Bilinear>
__device__ uint4 read_float8(const float* arena, const Probe* probes, int x, int y) {
  float v[8];
#pragma unroll
  for (int i = 0; i < 8; ++i) v[i] = read<Bilinear>(arena, probes[i], x, y);
  return {pack_half2(v[0], v[1]), pack_half2(v[2], v[3]), pack_half2(v[4], v[5]),
          pack_half2(v[6], v[7])};
}

/// A warp owns 32 cells of a row, and a block a few rows. Each lane reads the taps of its own cell,
/// so that the loads coalesce, and `ldmatrix` turns 16 of them at a time into the tensor core's
/// layout. Taps come from fine to coarse: the first `plain_groups` groups need no interpolation.
template <int Width>
__global__ void __launch_bounds__(warps* warp_size, Width == 64 ? 4 : 2)
    stage_kernel(const __grid_constant__ HalfPlan plan, StageJob job,
                 const Probe* __restrict__ all_probes, int plain_groups) {
  extern __shared__ Probe probes[];
  __shared__ uint4 inputs[warps][2][warp_size];
  const int steps = plan.layers[0].steps, lane = threadIdx.x % warp_size,
            index = threadIdx.x / warp_size;
  for (int i = threadIdx.x; i < 16 * steps; i += blockDim.x) probes[i] = all_probes[i];
  __syncthreads();
  const int left = blockIdx.x * warp_size, y = blockIdx.y * warps + index;
  if (y >= job.cells.height) return;

  HalfWarp<Width, 2> warp(plan);
  warp.start(0);
  const unsigned address = __cvta_generic_to_shared(&inputs[index][lane / 16][lane % 16]);
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
#pragma unroll 1
    for (int eight = 2 * step; eight < 2 * step + 2; ++eight) {
      inputs[index][eight % 2][lane] =
          eight < plain_groups ? read_float8<false>(job.arena, probes + 8 * eight, left + lane, y)
                               : read_float8<true>(job.arena, probes + 8 * eight, left + lane, y);
    }
    __syncwarp();
    Fragment x[2];
#pragma unroll
    for (int t = 0; t < 2; ++t) {
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                   : "=r"(x[t][0]), "=r"(x[t][1]), "=r"(x[t][2]), "=r"(x[t][3])
                   : "r"(address + unsigned(16 * t * sizeof(uint4)))
                   : "memory");
    }
    __syncwarp();
    warp.add(0, step, x);
  }
  warp.finish_hidden();

  float sums[2][4];
  warp.head_sums(0, sums);
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const int x = left + 8 * (i / 2) + lane / 4, output = lane % 4 * 2 + i % 2;
    if (x >= job.cells.width || output >= plan.head().units) continue;
    job.store(y * job.cells.width + x, output,
              activate(plan.head().activation, sums[i / 4][i % 4]));
  }
  warp.report_overflow(job.overflowed);
}

std::vector<Slot> fine_to_coarse(const mlp::Stage& stage, const mlp::Preprocessing& preprocessing) {
  std::vector<Slot> order(stage.taps.size());
  for (int i = 0; i < std::ssize(order); ++i) order[i].input = i;
  const auto level = [&](Slot slot) {
    return preprocessing.planes[stage.taps[slot.input].plane].level;
  };
  std::stable_sort(order.begin(), order.end(), [&](Slot a, Slot b) { return level(a) < level(b); });
  order.resize(half_stride(std::ssize(order)));
  return order;
}

class FusedStage final : public StageRunner {
 public:
  FusedStage(const Device& device, const mlp::Stage& stage, int level, int width,
             const mlp::Preprocessing& preprocessing)
      : device_(device),
        taps_(stage.taps),
        level_(level),
        kernel_(width == 64 ? stage_kernel<64> : stage_kernel<128>),
        order_(fine_to_coarse(stage, preprocessing)),
        network_(device, stage.network, width, order_),
        probes_(device) {}

  void place(const mlp::PlaneLayout& layout) override {
    const std::vector<mlp::PlacedTap> placed = layout.place(taps_);
    std::vector<Probe> probes;
    for (const Slot slot : order_) {
      probes.push_back(slot.input < 0 ? probes.back() : probe_of(placed[slot.input], level_));
    }
    plain_eights_ = int(std::count_if(probes.begin(), probes.end(),
                                      [](const Probe& probe) { return probe.shift == 0; })) /
                    8;
    probes_.upload(probes);
  }

  void run(const StageJob& job) override {
    launch(device_, kernel_,
           {dim3(divide_up(job.cells.width, warp_size), divide_up(job.cells.height, warps)),
            warps * warp_size, Index(order_.size() * sizeof(Probe))},
           network_.plan(), job, probes_.data(), plain_eights_);
  }

 private:
  const Device& device_;
  std::vector<mlp::Tap> taps_;
  int level_, plain_eights_ = 0;
  decltype(&stage_kernel<64>) kernel_;
  std::vector<Slot> order_;
  HalfNetwork network_;
  Buffer<Probe> probes_;
};

}  // namespace

std::unique_ptr<StageRunner> fuse_stage(const Device& device, const mlp::Stage& stage, int level,
                                        const mlp::Preprocessing& preprocessing) {
  const int width = fused_width(stage.network);
  if (width == 0 || width > 128 || stage.taps.size() > most_taps || stage.network.outputs() > 8 ||
      stage.network.layers().back().activation == Activation::softmax) {
    return nullptr;
  }
  return std::make_unique<FusedStage>(device, stage, level, std::max(width, 64), preprocessing);
}

}  // namespace texelnet::cuda
