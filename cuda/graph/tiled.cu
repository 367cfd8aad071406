#include "cuda/graph/products.cuh"
#include "cuda/graph/steps.cuh"
#include "cuda/graph/tile_loader.cuh"

namespace texelnet::cuda::passes {
namespace {

__device__ Region intersection(const Region& a, const Region& b) {
  const int left = max(a.left, b.left), top = max(a.top, b.top);
  return {left, top, max(min(a.left + a.width, b.left + b.width) - left, 0),
          max(min(a.top + a.height, b.top + b.height) - top, 0)};
}

/// The work of one block: a tile of the output, in one slice of its channels.
template <TiledKernel Kernel>
class TileBlock {
  using Product = std::conditional_t<Kernel == TiledKernel::floats, FloatProduct, HalfProduct>;

 public:
  __device__ explicit TileBlock(const TiledJob& job) : job_(job) {
    const Division slice = divide(blockIdx.x, job.slices);
    const Division tile = divide(slice.quotient, job.tiles_across);
    const Region& area = job.stages[job.stage_count - 1].area;
    slice_ = slice.remainder;
    left_ = job.output.region.left + tile.remainder * area.width;
    top_ = job.output.region.top + tile.quotient * area.height;
  }

  __device__ void run() {
    const TiledStage& first = job_.stages[0];
#pragma unroll 1
    for (int input = 0; input < job_.input_count; ++input) {
      Loader(job_, input, shared_)
          .list_sources(
              first.x.start + first.x.stride * job_.column_step * (left_ + first.area.left),
              first.y.start + first.y.stride * (top_ + first.area.top));
    }
#pragma unroll 1
    for (int number = 0; number < job_.stage_count; ++number) prepare(job_.stages[number]);
    __syncthreads();
    await_previous_kernel();
#pragma unroll 1
    for (int input = 0; input < job_.input_count; ++input)
      Loader(job_, input, shared_).load(writer_);
    await_copies();
#pragma unroll 1
    for (int number = 0; number < job_.stage_count; ++number) {
      if (job_.stages[number].in_registers) continue;
      __syncthreads();
      run_stage(number);
    }
    writer_.report(job_.overflowed);
  }

 private:
  using Loader = TileLoader<Product::in_half>;

  __device__ int first_group(const TiledStage& stage) const { return slice_ * stage.block_groups; }

  __device__ int own_groups(const TiledStage& stage) const {
    return min(stage.block_groups, stage.filters.groups - first_group(stage));
  }

  __device__ const uint4* own_weights(const TiledStage& stage) const {
    return stage.filters.weights + std::size_t(first_group(stage)) * stage.filters.group_chunks;
  }

  /// Starts to cache a stage's weights, and lists its terms.
  __device__ void prepare(const TiledStage& stage) const {
    if (stage.in_registers) return;
    const Filters& filters = stage.filters;
    const int cached = stage.cached_weights < 0 ? 0 : own_groups(stage) * filters.group_chunks;
#pragma unroll 1
    for (int i = threadIdx.x; i < cached; i += blockDim.x)
      copy_async<uint4>(shared_ + stage.cached_weights + chunk_bytes * i, own_weights(stage) + i);
#pragma unroll 1
    for (int i = threadIdx.x; i < filters.terms + 3; i += blockDim.x) {
      const Division chunk = divide(min(i, filters.terms - 1), filters.chunks);
      const Division tap = divide(chunk.quotient, filters.taps_across);
      shared_at<int>(shared_ + stage.term_table + 4 * i) =
          chunk.remainder * stage.input.chunk_pitch +
          tap.quotient * stage.y.dilation * stage.input.row_pitch +
          column_offset(stage.input, tap.remainder * stage.x.dilation);
    }
  }

  /// The warps take turns at the patches of each group.
  __device__ void run_stage(int number) {
    const TiledStage& stage = job_.stages[number];
    const int lane = threadIdx.x % warp_size;
    const uint4* weights = stage.cached_weights < 0
                               ? own_weights(stage)
                               : &shared_at<uint4>(shared_ + stage.cached_weights);
    const Region area{left_ + stage.area.left, top_ + stage.area.top, stage.area.width,
                      stage.area.height};
    const Region wanted = intersection(area, stage.region);
    const int turns = stage.patches.divisor * own_groups(stage);
#pragma unroll 1
    for (int turn = warp_; turn < turns; turn += blockDim.x / warp_size) {
      const Division patch = divide(turn, stage.patches);
      const Division at = divide(patch.remainder, stage.patches_across);
      const int x = at.remainder * patch_width, y = at.quotient * patch_height;
      const int quad = 4 * (first_group(stage) + patch.quotient) + Product::quad(lane);
      const Factors factors{
          shared_ + stage.input.start + x * stage.input.x_step + y * stage.input.y_step,
          shared_ + stage.term_table,
          weights + unsigned(patch.quotient * stage.filters.group_chunks),
          __ldg(stage.biases + unsigned(quad))};
      PatchValues values;
      Product::compute(stage, factors, lane, values);

#pragma unroll 1
      for (int next = number + 1;; ++next) {
        const int u = pinned(area.left + x + Product::column(lane)), v = pinned(area.top + y);
        PatchHalves halves;
        finish(next - 1, area, wanted, {{u, u + 8}, {v, v + 1, v + 2, v + 3}}, quad, values,
               halves);
        if (!Product::in_half || next == job_.stage_count || !job_.stages[next].in_registers) break;
        if constexpr (Product::in_half) Product::compute(job_.stages[next], halves, lane, values);
      }
    }
  }

  /// Takes a lane's sums through the steps, and on to the next tile or to the output. Cells that
  /// are not `wanted` become zero, which is the next stage's border. If that stage is in registers,
  /// its input is left in `halves`.
  __device__ void finish(int number, const Region& area, const Region& wanted,
                         const PatchCells& cells, int quad, PatchValues& values,
                         PatchHalves& halves) {
    const TiledStage& stage = job_.stages[number];
    const bool is_last = number == job_.stage_count - 1;
    if (is_last && stage.channels <= 4) {
      finish_one_quad(stage, wanted, {{cells.x[0], cells.x[1]}, {cells.y[0] + quad}}, quad, values);
      return;
    }
    if (Kernel < TiledKernel::lean_halves && stage.step_count > 0) {
      apply_steps(job_.steps + stage.first_step, stage.step_count, job_.readers, cells, quad,
                  values);
      if (stage.channels % group_channels != 0) clear_padding(values, quad, stage.channels);
    }
    if (is_last && (!Product::in_half || job_.output.format != Format::halves)) {
      if (quad < job_.output.quads) store(job_.output, wanted, cells, quad, values);
    } else if constexpr (Product::in_half) {
      to_halves(stage, cells, quad, values, halves);
      writer_.admit(wanted, cells, halves);
      if (is_last) {
        if (quad < job_.output.quads) store(job_.output, wanted, cells, quad, halves);
      } else if (!job_.stages[number + 1].in_registers) {
        keep(job_.stages[number + 1], area, cells, quad, halves);
      }
    } else {
#pragma unroll
      for (int i = 0; i < cells.count; ++i)
        values[i] = contains(wanted, cells.column(i), cells.row(i)) ? values[i] : float4{};
      keep(job_.stages[number + 1], area, cells, quad, values);
    }
  }

  /// Also applies the stage's addend and its ReLU.
  __device__ void to_halves(const TiledStage& stage, const PatchCells& cells, int quad,
                            const PatchValues& values, PatchHalves& halves) const {
    if (stage.addend < 0 && stage.rectifies) {
#pragma unroll
      for (int i = 0; i < cells.count; ++i)
        halves[i] = {pack_rectified(values[i].x, values[i].y),
                     pack_rectified(values[i].z, values[i].w)};
      return;
    }
#pragma unroll
    for (int i = 0; i < cells.count; ++i) halves[i] = pack_quad(values[i]);
    if (stage.addend < 0) return;
    const PlaneReader& reader = job_.readers[stage.addend];
    int stored[cells.count];
    find_stored(reader, cells, stored);
    const Elements<uint2> quads(reader.plane, min(quad, reader.plane.quads - 1));
    PatchHalves addends;
#pragma unroll
    for (int i = 0; i < cells.count; ++i) addends[i] = *quads.at(stored[i]);
    const auto add_each = [&](auto sum) {
#pragma unroll
      for (int i = 0; i < cells.count; ++i)
        halves[i] = {sum(halves[i].x, addends[i].x), sum(halves[i].y, addends[i].y)};
    };
    if (stage.rectifies) {
      add_each([](unsigned a, unsigned b) { return rectified_sum_of_pairs(a, b); });
    } else {
      add_each([](unsigned a, unsigned b) { return sum_of_pairs(a, b); });
    }
  }

  /// Four lanes hold the same sums of a narrow output, so each finishes one row of the patch.
  __device__ void finish_one_quad(const TiledStage& stage, const Region& wanted,
                                  const Cells<2, 1>& cells, int row, const PatchValues& sums) {
    float4 values[] = {sums[0], sums[1]};
#pragma unroll
    for (int i = 2; i < PatchCells::count; ++i) {
      values[i % 2] = combine(values[i % 2], sums[i],
                              [&](float kept, float own) { return row == i / 2 ? own : kept; });
    }
    apply_steps(job_.steps + stage.first_step, stage.step_count, job_.readers, cells, 0, values);
    if (job_.enlarges) return store_enlarged(wanted, cells, values[0], values[1]);
    clear_padding(values, 0, stage.channels);
    writer_.write(job_.output, wanted, cells, 0, values);
  }

  __device__ void store_enlarged(const Region& wanted, const Cells<2, 1>& cells, float4 a,
                                 float4 b) const {
    const Region doubled{2 * wanted.left, 2 * wanted.top, 2 * wanted.width, 2 * wanted.height};
    const int left = 2 * cells.x[0], right = 2 * cells.x[1], top = 2 * cells.y[0];
    const float values[] = {a.x, a.y, b.x, b.y, a.z, a.w, b.z, b.w};
    store(job_.enlarged, intersection(doubled, job_.enlarged.region),
          Cells<4, 2>{{left, left + 1, right, right + 1}, {top, top + 1}}, 0, values);
  }

  /// Stores a quad of some cells of `area` as the input of the next stage.
  template <class Quad>
  __device__ void keep(const TiledStage& next, const Region& area, const PatchCells& cells,
                       int quad, const Quad (&values)[PatchCells::count]) const {
    if (quad >= next.filters.chunks.divisor * Product::chunk_quads) return;
    const SharedTile& tile = next.input;
    const unsigned first = shared_ + tile.start + (cells.y[0] - area.top) * tile.row_pitch +
                           (cells.x[0] - area.left) * chunk_bytes +
                           quad_offset<Product::in_half>(tile, quad);
#pragma unroll
    for (int i = 0; i < cells.count; ++i)
      shared_at<Quad>(first + i / 2 * tile.row_pitch + i % 2 * 8 * chunk_bytes) = values[i];
  }

  const TiledJob& job_;
  unsigned shared_ = shared_start();
  int warp_ = uniform(threadIdx.x / warp_size);
  int slice_, left_, top_;
  Writer writer_;
};

template <TiledKernel Kernel, int Warps = resident_warps(Kernel)>
__global__ void __launch_bounds__(Warps* warp_size, 1)
    tiled_kernel(const __grid_constant__ TiledJob job) {
  TileBlock<Kernel>(job).run();
}

void (*kernel_for(TiledKernel kernel))(TiledJob) {
  using enum TiledKernel;
  switch (kernel) {
    case floats: return tiled_kernel<floats>;
    case halves: return tiled_kernel<halves>;
    case lean_halves: return tiled_kernel<lean_halves>;
    case crowded_halves: return tiled_kernel<crowded_halves>;
  }
  return nullptr;
}

}  // namespace

void allow_large_tiles(const Device& device, bool in_half) {
  using enum TiledKernel;
  for (const TiledKernel kernel : {floats, halves, lean_halves, crowded_halves}) {
    if ((kernel != floats) == in_half) allow_all_shared_memory(device, kernel_for(kernel));
  }
}

void enqueue(const Device& device, const TiledLaunch& launch) {
  launch_early(device, kernel_for(launch.kernel),
               {unsigned(launch.blocks), unsigned(launch.warps * warp_size), launch.shared_bytes},
               launch.job);
}

}  // namespace texelnet::cuda::passes
