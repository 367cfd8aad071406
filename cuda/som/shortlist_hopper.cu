#include "cuda/runtime/hopper.cuh"
#include "cuda/som/shortlist.cuh"

namespace texelnet::cuda {
namespace {

using namespace hopper;

constexpr int stage_steps = 4, stage_count = 4;
constexpr int cluster_blocks = 2, consumer_warps = 8, threads = 384;

struct Pipeline {
  struct alignas(128) Stage {
    uint4 rows[2 * stage_steps][row_tile];
    uint4 units[2 * stage_steps][unit_tile];
  };
  Stage stages[stage_count];
  Barrier full[stage_count], empty[stage_count];
};

/// The two blocks of a cluster each fetch half of the units for both: the L2 cache could not serve
/// every block its own copy fast enough.
__device__ void feed(const ShortlistJob& job, Pipeline& pipeline) {
  unsigned turn = 0;
  for (int tile = blockIdx.x; tile < job.padded_rows / row_tile; tile += gridDim.x) {
    const uint4* units = job.unit_tiles;
    for (int pass = 0; pass < job.unit_tile_count; ++pass) {
      const uint4* rows = job.row_tiles + Index(tile) * job.steps * 2 * row_tile;
      for (int left = job.steps; left > 0; left -= stage_steps, ++turn) {
        const int steps = min(left, stage_steps), own = blockIdx.x % cluster_blocks * steps;
        auto& stage = pipeline.stages[turn % stage_count];
        Barrier& full = pipeline.full[turn % stage_count];
        pipeline.empty[turn % stage_count].wait((turn / stage_count + 1) % 2);
        full.arrive_expecting(steps * 32 * (row_tile + unit_tile));
        copy_bytes(rows, steps * 32 * row_tile, shared_address(stage.rows), full);
        multicast_bytes(units + own * unit_tile, steps * 16 * unit_tile,
                        shared_address(stage.units[own]), full, 0b11);
        rows += 2 * steps * row_tile;
        units += 2 * steps * unit_tile;
      }
    }
  }
}

/// In a loop of unknown length, each product would wait for the last.
template <int Steps>
__device__ void multiply(float (&sums)[32][4], std::uint64_t rows, std::uint64_t units, bool add) {
  begin_products();
#pragma unroll
  for (int step = 0; step < Steps; ++step) {
    wgmma(sums, rows + step * 2 * row_tile, units + step * 2 * unit_tile, add || step > 0);
  }
  commit_products();
}

/// Makes the two groups take turns at the tensor cores, so that one makes its shortlist while the
/// other multiplies. A turn must fit into the pipeline; longer products gain nothing from it
/// anyway.
class PingPongBarrier {
 public:
  __device__ PingPongBarrier(int group, int steps)
      : group_(group), wanted_(steps <= 2 * stage_steps) {
    if (group == 1) pass();
  }
  __device__ void take() const {
    if (wanted_) asm volatile("bar.sync %0, 256;" ::"r"(1 + group_) : "memory");
  }
  __device__ void pass() const {
    if (wanted_) asm volatile("bar.arrive %0, 256;" ::"r"(2 - group_) : "memory");
  }
  __device__ void finish() const {
    if (group_ == 0) take();
  }

 private:
  int group_;
  bool wanted_;
};

/// A block owns a tile of rows at a time. One thread feeds the pipeline, and two groups of four
/// warps own 64 rows each.
template <bool Both>
__global__ void __cluster_dims__(cluster_blocks, 1, 1) __launch_bounds__(threads, 1)
    shortlist_kernel(const __grid_constant__ ShortlistJob job) {
  extern __shared__ __align__(128) char shared[];
  auto& pipeline = *reinterpret_cast<Pipeline*>(shared);
  if (threadIdx.x < stage_count) {
    pipeline.full[threadIdx.x].init(1);
    pipeline.empty[threadIdx.x].init(cluster_blocks * consumer_warps);
  }
  sync_cluster();
  const int warp = __shfl_sync(all_lanes, threadIdx.x / warp_size, 0);
  const int lane = threadIdx.x % warp_size;

  if (warp >= consumer_warps) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (threadIdx.x == threads - 1) feed(job, pipeline);
    __syncwarp();
    sync_cluster();  // No block may leave while its twin can still reach its barriers.
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    const float2 unit_bounds = *job.unit_bounds;
    unsigned turn = 0;
    const auto release_last_stage = [&] {
      if (lane < cluster_blocks) pipeline.empty[(turn - 1) % stage_count].arrive_at(lane);
    };
    const PingPongBarrier turns(warp / 4, job.steps);
    float sums[32][4] = {};
    for (int tile = blockIdx.x; tile < job.padded_rows / row_tile; tile += gridDim.x) {
      const int row = tile * row_tile + 16 * warp + lane / 4;
      RowPair<Both> lists(job, row);
      for (int pass = 0; pass < job.unit_tile_count; ++pass) {
        turns.take();
        pin(sums);
        for (int first = 0; first < job.steps; first += stage_steps, ++turn) {
          const auto& stage = pipeline.stages[turn % stage_count];
          const auto a = plain_operand(shared_address(&stage.rows[0][warp / 4 * 64]), row_tile);
          const auto b = plain_operand(shared_address(stage.units), unit_tile);
          pipeline.full[turn % stage_count].wait(turn / stage_count % 2);
          switch (job.steps - first) {
            case 1: multiply<1>(sums, a, b, first > 0); break;
            case 2: multiply<2>(sums, a, b, first > 0); break;
            case 3: multiply<3>(sums, a, b, first > 0); break;
            default: multiply<stage_steps>(sums, a, b, first > 0);
          }
          await_products<1>();
          if (first > 0) release_last_stage();
        }
        turns.pass();
        await_products<0>();
        pin(sums);
        release_last_stage();
        lists.add(job, unit_bounds, pass, sums);
      }
      lists.finish(job);
    }
    turns.finish();
    sync_cluster();
  }
}

}  // namespace

bool prepare_hopper_shortlist(const Device& device) {
  if (!can_load_hopper(device, shortlist_kernel<false>)) return false;
  allow_all_shared_memory(device, shortlist_kernel<false>);
  allow_all_shared_memory(device, shortlist_kernel<true>);
  return true;
}

void shortlist_hopper(const Device& device, const ShortlistJob& job) {
  const unsigned blocks = std::min(device.multiprocessors() / cluster_blocks * cluster_blocks,
                                   job.padded_rows / row_tile);
  launch(device, job.both ? shortlist_kernel<true> : shortlist_kernel<false>,
         {blocks, threads, sizeof(Pipeline)}, job);
}

}  // namespace texelnet::cuda
