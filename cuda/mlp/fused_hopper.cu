// For tables with many columns, whose first layer is too large to stay in a multiprocessor. It is
// streamed through shared memory beside the rows, and the other layers follow as in fused_fp16.cu.

#include <cudaTypedefs.h>

#include "core/error.h"
#include "cuda/mlp/half_layers.cuh"
#include "cuda/runtime/hopper.cuh"

namespace texelnet::cuda {
namespace {

using namespace hopper;

constexpr int tile_rows = 128, chunk_inputs = 64, stage_count = 4;
constexpr int cluster_blocks = 2, consumer_warps = 8, threads = 384;

template <int Width>
struct Pipeline {
  struct alignas(1024) Stage {
    __half rows[tile_rows][chunk_inputs];
    __half weights[Width][chunk_inputs];
  };
  Stage stages[stage_count];
  Barrier full[stage_count], empty[stage_count];
};

/// A block owns 128 rows at a time. One thread feeds the pipeline; two groups of four warps own 64
/// rows each. The two blocks of a cluster each fetch half of the weights for both, because the L2
/// cache could not serve every block its own copy fast enough.
template <int Width>
__global__ void __cluster_dims__(cluster_blocks, 1, 1) __launch_bounds__(threads, 1)
    rows_kernel(const __grid_constant__ HalfPlan plan, RowsJob job, int chunks,
                const __grid_constant__ CUtensorMap table,
                const __grid_constant__ CUtensorMap weights) {
  extern __shared__ __align__(1024) char shared[];
  auto& pipeline = *reinterpret_cast<Pipeline<Width>*>(shared);
  if (threadIdx.x < stage_count) {
    pipeline.full[threadIdx.x].init(1);
    pipeline.empty[threadIdx.x].init(cluster_blocks * consumer_warps);
  }
  sync_cluster();

  const int tiles = round_up(int(divide_up(job.rows, tile_rows)), cluster_blocks);
  const int index = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
  unsigned turn = 0;  // counts the chunks that have gone through the pipeline

  if (index >= consumer_warps) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    const int own_units = blockIdx.x % cluster_blocks * (Width / cluster_blocks);
    for (int tile = blockIdx.x; tile < tiles && threadIdx.x == threads - 1; tile += gridDim.x) {
      for (int chunk = 0; chunk < chunks; ++chunk, ++turn) {
        auto& stage = pipeline.stages[turn % stage_count];
        Barrier& full = pipeline.full[turn % stage_count];
        pipeline.empty[turn % stage_count].wait((turn / stage_count + 1) % 2);
        full.arrive_expecting(sizeof(stage));
        copy_box(table, chunk * chunk_inputs, tile * tile_rows, shared_address(stage.rows), full);
        multicast_box(weights, chunk * chunk_inputs, own_units,
                      shared_address(stage.weights[own_units]), full, 0b11);
      }
    }
    __syncwarp();
    sync_cluster();  // No block may leave while its twin can still reach its barriers.
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    HalfWarp<Width, 1> warp(plan);
    const auto release_last_stage = [&] {
      if (lane < cluster_blocks) pipeline.empty[(turn - 1) % stage_count].arrive_at(lane);
    };
    for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
      warp.start(0);
      pin(warp.sums[0]);
      for (int chunk = 0; chunk < chunks; ++chunk, ++turn) {
        const auto& stage = pipeline.stages[turn % stage_count];
        const unsigned a = shared_address(stage.rows[index / 4 * 64]);
        const unsigned b = shared_address(stage.weights);
        pipeline.full[turn % stage_count].wait(turn / stage_count % 2);
        begin_products();
#pragma unroll
        for (int bytes = 0; bytes < 2 * chunk_inputs; bytes += 32) {
          wgmma(warp.sums[0], operand(a + bytes), operand(b + bytes));
        }
        commit_products();
        await_products<1>();
        if (chunk > 0) release_last_stage();
      }
      await_products<0>();
      pin(warp.sums[0]);
      release_last_stage();
      warp.finish_hidden();
      warp.store_rows(job, Index(tile) * tile_rows + 16 * index);
    }
    warp.report_overflow(job.overflowed);
    sync_cluster();
  }
}

/// Describes a matrix whose rows are padded to `half_stride`, to be copied in boxes of one chunk.
CUtensorMap describe(const __half* data, Index rows, Index columns, int box_rows) {
  static const auto encode = [] {
    void* function = nullptr;
#if CUDART_VERSION >= 12050
    check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000,
                                           cudaEnableDefault));
#else
    check(cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault));
#endif
    return reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(function);
  }();
  const cuuint64_t size[] = {cuuint64_t(columns), cuuint64_t(rows)};
  const cuuint64_t stride[] = {half_stride(columns) * sizeof(__half)};
  const cuuint32_t box[] = {chunk_inputs, cuuint32_t(box_rows)}, spacing[] = {1, 1};
  CUtensorMap map;
  if (encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, const_cast<__half*>(data), size, stride, box,
             spacing, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
             CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
             CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS) {
    throw Error("CUDA: the driver refused a tensor map");
  }
  return map;
}

template <int Width>
class HopperRows final : public Runner<RowsJob> {
 public:
  HopperRows(const Device& device, const mlp::Network& network)
      : device_(device),
        inputs_(network.inputs()),
        network_(device, network, Width, {}),
        first_weights_(device) {
    allow_all_shared_memory(device, rows_kernel<Width>);
    const mlp::Layer& first = network.layers().front();
    Matrix<__half> weights(Width, half_stride(inputs_), __float2half(0));
    for (Index unit = 0; unit < first.units(); ++unit) {
      for (Index k = 0; k < inputs_; ++k) {
        weights(unit, k) = __float2half(half_prescale(first.activation) * first.weights(unit, k));
      }
    }
    first_weights_.upload(std::as_const(weights).view());
  }

  std::string method() const override { return "fused, Hopper tensor cores"; }

  void run(const RowsJob& job) override {
    const unsigned blocks = device_.multiprocessors() / cluster_blocks * cluster_blocks;
    launch(device_, rows_kernel<Width>, {blocks, threads, sizeof(Pipeline<Width>)}, network_.plan(),
           job, int(divide_up(inputs_, chunk_inputs)),
           describe(job.half_inputs, job.rows, inputs_, tile_rows),
           describe(first_weights_.data(), Width, inputs_, Width / cluster_blocks));
  }

 private:
  const Device& device_;
  Index inputs_;
  HalfNetwork network_;
  Buffer<__half> first_weights_;
};

}  // namespace

RowsRunner fuse_hopper(const Device& device, const mlp::Network& network) {
  const int width = fused_width(network);
  if (width < 128 || network.inputs() <= 128 || !can_load_hopper(device, rows_kernel<128>))
    return nullptr;
  if (width == 128) return std::make_unique<HopperRows<128>>(device, network);
  return std::make_unique<HopperRows<256>>(device, network);
}

}  // namespace texelnet::cuda
