#include "cuda/som/lane_groups.cuh"
#include "cuda/som/trainers.h"

namespace texelnet::cuda {
namespace {

__device__ int class_of(const Classes& classes, int number) {
  int low = 0;
  for (int high = classes.count; high - low > 1;) {
    const int middle = (low + high) / 2;
    (classes.starts[middle] <= number ? low : high) = middle;
  }
  return low;
}

struct Pull {
  int row;
  float rate;  ///< 0 for none
};

/// The same rows of every class, each against its own prototypes.
struct PaperBlock {
  __device__ int row(int which, int i) const {
    const int number = rows.starts[which] + first + i;
    return i < size && number < rows.starts[which + 1] ? number : -1;
  }
  __device__ Key* key(int which, int i) const { return keys + row(which, i); }
  __device__ Pull pull(int which, int unit, int i) const {
    const int number = row(which, i);
    return {number, number >= 0 && unit_of(keys[number]) == unit ? rate : 0};
  }

  Classes rows;
  int first, size;
  float rate;
  Key* keys;  ///< one for each row
};

/// Rows in an epoch's random order, each against all prototypes.
struct GlvqBlock {
  __device__ int row(int /*which*/, int i) const { return i < size ? order[i] : -1; }
  __device__ Key* key(int which, int i) const {
    const bool own = order[i] >= rows.starts[which] && order[i] < rows.starts[which + 1];
    return keys + 2 * i + (own ? 0 : 1);
  }
  __device__ Pull pull(int /*which*/, int unit, int i) const {
    if (i >= size) return {};
    const Key own = keys[2 * i], other = keys[2 * i + 1];
    if (unit_of(own) != unit && unit_of(other) != unit) return {};
    const auto rates = rule.rates(squared_distance_of(own), squared_distance_of(other), step);
    return {order[i], unit_of(own) == unit ? rates.own : rates.other};
  }

  Classes rows;
  const int* order;
  int size;
  som::Glvq rule;
  float step;
  Key* keys;  ///< for each row of the block, the nearest of its class and of any other
};

constexpr int span = 8;

/// A group owns four rows of the block and eight prototypes of class blockIdx.y. A block of a few
/// hundred rows is too little work for the tensor cores to repay their extra launches.
template <class Block>
__global__ void __launch_bounds__(256)
    winners_kernel(LaneGroup group, Block block, Classes prototypes) {
  const int which = blockIdx.y, row_tiles = divide_up(block.size, tile_side);
  const int first = int(group.number() % row_tiles) * tile_side;
  const int first_unit = prototypes.starts[which] + int(group.number() / row_tiles) * span;
  const int end = block.row(which, first) < 0 ? 0 : prototypes.starts[which + 1];
  const float4* own[tile_side];
  Key least[tile_side];
#pragma unroll
  for (int r = 0; r < tile_side; ++r) {
    own[r] = block.rows.vectors[max(block.row(which, first + r), 0)];
    least[r] = no_key;
  }
  measure_span<span>(
      group, own, prototypes.vectors, first_unit, end,
      [&](int r, int unit, float square) { least[r] = min(least[r], make_key(square, unit)); });
#pragma unroll
  for (int r = 0; r < tile_side; ++r) {
    if (group.rank() == 0 && first_unit < end && block.row(which, first + r) >= 0) {
      atomicMin(block.key(which, first + r), least[r]);
    }
  }
}

/// A block owns a prototype. Its threads list the rows that move it, in order, and then each takes
/// its quads through that list.
template <class Block>
__global__ void __launch_bounds__(256) update_kernel(Block block, Classes prototypes) {
  __shared__ Pull pulls[256];
  __shared__ int warp_counts[256 / warp_size];
  const int unit = blockIdx.x, which = class_of(prototypes, unit);
  const int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
  for (int first = 0; first < block.size; first += 256) {
    const Pull pull = block.pull(which, unit, first + threadIdx.x);
    const unsigned votes = __ballot_sync(all_lanes, pull.rate != 0);
    if (lane == 0) warp_counts[warp] = __popc(votes);
    __syncthreads();
    int count = 0;
    for (int w = 0; w < 256 / warp_size; ++w) {
      if (w == warp && pull.rate != 0) pulls[count + __popc(votes & ((1U << lane) - 1))] = pull;
      count += warp_counts[w];
    }
    __syncthreads();
    for (int q = threadIdx.x; q < prototypes.vectors.quads && count > 0; q += 256) {
      float4 cells = prototypes.vectors[unit][q];
      constexpr int ahead = 16;
      for (int i = 0; i < count; i += ahead) {
        float4 rows[ahead];
#pragma unroll
        for (int k = 0; k < ahead; ++k) {
          rows[k] = __ldg(block.rows.vectors[pulls[min(i + k, count - 1)].row] + q);
        }
#pragma unroll
        for (int k = 0; k < ahead; ++k) {
          if (i + k < count)
            cells = add_scaled(gap<false>(rows[k], cells), pulls[i + k].rate, cells);
        }
      }
      prototypes.vectors[unit][q] = cells;
    }
  }
}

/// The paper's kernel: a thread owns a row, and all race for the prototypes.
__global__ void racing_kernel(Classes rows, Classes prototypes, float rate) {
  const int which = blockIdx.y, row = rows.starts[which] + blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows.starts[which + 1]) return;
  const float4* own = rows.vectors[row];
  Key least = no_key;
  for (int unit = prototypes.starts[which]; unit < prototypes.starts[which + 1]; ++unit) {
    float square = 0;
    for (int q = 0; q < rows.vectors.quads; ++q) {
      square = add_squares(gap<false>(own[q], prototypes.vectors[unit][q]), square);
    }
    least = min(least, make_key(square, unit));
  }
  float4* winner = prototypes.vectors[unit_of(least)];
  for (int q = 0; q < rows.vectors.quads; ++q) {
    winner[q] = add_scaled(gap<false>(own[q], winner[q]), rate, winner[q]);
  }
}

template <class Block>
void learn(const Device& device, const Block& block, const Classes& prototypes) {
  const LaneGroup group(prototypes.vectors.quads);
  const Index groups =
      Index(divide_up(block.size, tile_side)) * divide_up(prototypes.largest, span);
  launch(device, winners_kernel<Block>,
         {{group.blocks_for(groups), unsigned(prototypes.count)}, 256}, group, block, prototypes);
  launch(device, update_kernel<Block>, {unsigned(prototypes.vectors.count), 256}, block,
         prototypes);
}

class PaperTrainer final : public DeviceTrainer {
 public:
  PaperTrainer(const Device& device, const Classes& rows, const som::ByClass& start,
               const som::PaperRule& rule)
      : DeviceTrainer(device, rule.epochs, start.vectors),
        rows_(rows),
        starts_(device, start),
        rule_(rule),
        keys_(device, rows.vectors.count) {}

 private:
  void run(Index first, Index count) override {
    const Classes prototypes = starts_.of(current());
    const int size = int(std::min<Index>(rule_.block, rows_.largest));
    for (Index epoch = first; epoch < first + count; ++epoch) {
      const float rate = rule_.rate(epoch);
      if (rule_.racing) {
        launch(device(), racing_kernel,
               {{unsigned(divide_up(rows_.largest, 256)), unsigned(rows_.count)}, 256}, rows_,
               prototypes, rate);
        continue;
      }
      keys_.clear(0xff);
      for (int top = 0; top < rows_.largest; top += size) {
        learn(device(), PaperBlock{rows_, top, size, rate, keys_.data()}, prototypes);
      }
    }
  }

  Classes rows_;
  ClassStarts starts_;
  som::PaperRule rule_;
  Buffer<Key> keys_;
};

__global__ void order_kernel(som::Glvq rule, Index epoch, int rows, int* order) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows) order[i] = int(rule.row(epoch, i, rows));
}

class GlvqTrainer final : public DeviceTrainer {
 public:
  GlvqTrainer(const Device& device, const Classes& rows, const som::ByClass& start,
              const som::Glvq& rule)
      : DeviceTrainer(device, rule.epochs, start.vectors),
        rows_(rows),
        starts_(device, start),
        rule_(rule),
        order_(device, rows.vectors.count),
        keys_(device, 2 * Index(rows.vectors.count)) {}

 private:
  void run(Index first, Index count) override {
    const int rows = rows_.vectors.count;
    for (Index epoch = first; epoch < first + count; ++epoch) {
      launch(device(), order_kernel, {unsigned(divide_up(rows, 256)), 256}, rule_, epoch, rows,
             order_.data());
      keys_.clear(0xff);
      for (Index top = 0; top < rows; top += rule_.batch) {
        const GlvqBlock block{
            rows_, order_.data() + top,          int(std::min(rule_.batch, rows - top)),
            rule_, rule_.step(epoch, top, rows), keys_.data() + 2 * top};
        learn(device(), block, starts_.of(current()));
      }
    }
  }

  Classes rows_;
  ClassStarts starts_;
  som::Glvq rule_;
  Buffer<int> order_;
  Buffer<Key> keys_;
};

}  // namespace

std::unique_ptr<som::Trainer> make_class_trainer(const Device& device, const Classes& rows,
                                                 const som::ByClass& start,
                                                 const som::PaperRule& rule) {
  return std::make_unique<PaperTrainer>(device, rows, start, rule);
}

std::unique_ptr<som::Trainer> make_class_trainer(const Device& device, const Classes& rows,
                                                 const som::ByClass& start, const som::Glvq& rule) {
  return std::make_unique<GlvqTrainer>(device, rows, start, rule);
}

}  // namespace texelnet::cuda
