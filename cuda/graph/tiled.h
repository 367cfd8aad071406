#pragma once

#include "cuda/graph/planes.h"
#include "cuda/runtime/device.h"

/// The kernel for convolutions. A block copies a tile of the inputs into shared memory, and takes
/// it through a chain of convolutions, the stages, of which only the last writes a plane.
///
/// A chunk is 16 bytes of a cell: eight halves or four floats. A patch is 16 x 4 cells, and a group
/// is 16 output channels. Places in shared memory are counted in bytes.
namespace texelnet::cuda::passes {

constexpr int chunk_bytes = 16, patch_width = 16, patch_height = 4, group_channels = 16;

/// A lean kernel lacks the code for general steps on whole patches, so it needs fewer registers.
/// The crowded one is the same in still fewer: it spills a little, which pays only over many
/// blocks.
enum class TiledKernel { floats, halves, lean_halves, crowded_halves };

/// The warps that a multiprocessor has registers for.
constexpr int resident_warps(TiledKernel kernel) {
  return kernel == TiledKernel::crowded_halves ? 24 : kernel == TiledKernel::lean_halves ? 20 : 16;
}

/// A stage's input in shared memory: one chunk of all its cells, and then the next chunk. So the
/// lanes of a warp, which read neighbouring cells, use different banks.
struct SharedTile {
  int start, row_pitch, chunk_pitch;
  int split;  ///< 1 if a row holds its even columns and then its odd ones, as a stride of 2 wants
  int x_step, y_step;  ///< between the windows of neighbouring outputs
  int width, height;
};

/// A convolution as a sum over terms. A term is one chunk of the inputs at one tap or, if the taps
/// down are unrolled, at three. Chunks vary fastest, and then the taps across.
struct Filters {
  Divider chunks, taps_across;
  int terms;
  int unrolled_taps;  ///< 1 or 3
  bool pairs_cells;   ///< a chunk holds the one quad of two cells, and so serves two taps across
  int groups, group_chunks;
  const uint4* weights;  ///< `group_chunks` for each group, in the order that a warp reads them
};

struct TiledStage {
  SharedTile input;
  AxisWindow x, y;
  Filters filters;
  int term_table;      ///< where shared memory lists how far each term lies from a window's start
  int cached_weights;  ///< where shared memory holds the block's weights, or -1
  const float4* biases;
  int channels;
  int block_groups;  ///< the groups that one block computes
  Divider patches, patches_across;
  Region area;    ///< the cells that a block computes, from the corner of its tile of the output
  Region region;  ///< of the stage's plane
  int first_step, step_count;
  /// A last sum with a reader's plane, or -1, and then a last ReLU. They are not among the steps,
  /// and are done on halves.
  int addend;
  bool rectifies;
  /// A 1 x 1 convolution from one group to one group takes its input straight from the warp's
  /// registers, and has no tile.
  bool in_registers;
};

enum class Loading {
  chunks,           ///< copied as they are
  quads,            ///< the same, for a plane whose cells are half a chunk
  converted_quads,  ///< from another format, or through the linear filter
  sums,             ///< chunks, to which those of the next input are added
  addend,           ///< that next input
};

/// The part of the first stage's input that comes from one reader.
struct TiledInput {
  Loading loading;
  int first_quad;
  Divider units;  ///< the chunks or quads of a cell
  int table;      ///< where shared memory lists the source of each row, and then of each column
};

struct TiledJob {
  static constexpr int max_stages = 6, max_readers = 8, max_steps = 24;

  /// Blocks count through the slices of the output's channels, and then through the tiles.
  Divider slices, tiles_across;
  int stage_count, input_count;
  graph::Border border;
  StoredPlane output;
  /// With `enlarges`, the output is not stored, and each of its quads is 2 x 2 cells of this plane.
  bool enlarges;
  StoredPlane enlarged;
  int* overflowed;

  TiledInput inputs[max_readers];
  Divider input_width;
  /// Column i of the first tile holds the inputs' column `column_step` · i and, if its filters pair
  /// cells, the one `partner` further on.
  int column_step, partner;

  PlaneReader readers[max_readers];  ///< the inputs come first
  TiledStage stages[max_stages];
  DeviceStep steps[max_steps];
};

struct TiledLaunch {
  TiledKernel kernel;
  int blocks, warps;
  int shared_bytes;
  TiledJob job;

  bool in_half() const { return kernel != TiledKernel::floats; }
};

/// Call this once for a device, before the first launch.
void allow_large_tiles(const Device& device, bool in_half);

void enqueue(const Device& device, const TiledLaunch& launch);

}  // namespace texelnet::cuda::passes
