#pragma once

#include "cuda/graph/tiled.h"

/// How a chain of convolutions is cut into blocks, and how long each way should take.
namespace texelnet::cuda::passes {

struct TileShape {
  int columns, rows;  ///< that the first stage computes, in whole patches
  int warps;
  int slices;  ///< blocks among which a single stage divides the output's channels
  bool caches_weights;
};

/// What limits the blocks that a GPU runs at once.
struct Capacity {
  int multiprocessors;
  Index block_shared_bytes, multiprocessor_shared_bytes;

  static Capacity of(const Device& device);
};

/// The shared memory for one patch of a convolution, with `chunks` for each cell of its inputs.
Index smallest_tile_bytes(const graph::Pass& pass, int chunks);

/// Completes a launch whose stages have their windows, filters and regions. Returns false if the
/// shape does not suit the chain, or does not fit.
bool lay_out(TiledLaunch& launch, const TileShape& shape, const Capacity& capacity);

/// The least that any launch takes.
constexpr double launch_cycles = 4800;

/// Of a launch that is laid out, in cycles of the clock.
double estimate_cycles(const TiledLaunch& launch, const Capacity& capacity);

struct ShapeChoice {
  TileShape shape;
  double cycles;  ///< infinite if no shape fits
};

ShapeChoice choose_shape(TiledLaunch launch, const Capacity& capacity);

}  // namespace texelnet::cuda::passes
