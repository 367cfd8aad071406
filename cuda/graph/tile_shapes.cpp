#include "cuda/graph/tile_shapes.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace texelnet::cuda::passes {
namespace {

constexpr int bank_chunks = 8;

/// Lanes that store neighbouring chunks of neighbouring cells meet no bank twice if the chunks lie
/// this far apart, modulo the banks.
int bank_skew(int chunks_together) {
  return bank_chunks / int(std::bit_ceil(unsigned(std::min(chunks_together, bank_chunks)))) %
         bank_chunks;
}

/// Sets the pitches of a stage's input, and returns its bytes. It has room for all that whole
/// patches read and, in a later stage, for all that the whole patches before it write.
Index lay_out_input(TiledStage& stage, bool is_first, bool in_half) {
  SharedTile& tile = stage.input;
  tile.width = stage.x.span(stage.area.width);
  tile.height = stage.y.span(stage.area.height);
  tile.split = stage.x.stride == 2 ? 1 : 0;
  Index columns = round_up(stage.x.span(round_up(stage.area.width, patch_width)), 1 + tile.split);
  Index rows = stage.y.span(round_up(stage.area.height, patch_height));
  if (!is_first) {
    columns = std::max<Index>(columns, round_up(tile.width, patch_width));
    rows = std::max<Index>(rows, round_up(tile.height, patch_height));
  }
  const int chunks = stage.filters.chunks.divisor;
  const int skew = bank_skew(is_first ? chunks : in_half ? 2 : 4);
  const Index chunk_pitch = (round_up(rows * columns, bank_chunks) + skew) * chunk_bytes;
  tile.row_pitch = int(columns * chunk_bytes);
  tile.chunk_pitch = int(chunk_pitch);
  tile.x_step = (stage.x.stride >> tile.split) * chunk_bytes;
  tile.y_step = int(stage.y.stride * columns * chunk_bytes);
  return chunk_pitch * chunks;
}

/// A warp reads one pair of entries ahead.
Index term_table_bytes(Index terms) { return round_up(4 * (terms + 3), chunk_bytes); }

Index source_table_bytes(Index width, Index height) {
  return 4 * (round_up(width, 4) + round_up(height, 4));
}

/// The cycles for which one group of one patch keeps a multiprocessor busy.
double patch_cycles(const TiledStage& stage, bool in_half) {
  const Filters& filters = stage.filters;
  const double products =
      !in_half ? 25.4 * filters.terms
               : (filters.unrolled_taps == 3 ? 26.5 : 13.6) * divide_up(filters.terms, 2);
  return (stage.in_registers ? 10 : 47) + products + 56 * stage.step_count +
         (stage.addend < 0 ? 0 : 30);
}

}  // namespace

Capacity Capacity::of(const Device& device) {
  return {device.multiprocessors(), device.max_shared_bytes(),
          Index(device.properties().sharedMemPerMultiprocessor)};
}

Index smallest_tile_bytes(const graph::Pass& pass, int chunks) {
  const Index width = AxisWindow{pass.x.taps, pass.x.stride, pass.x.dilation}.span(patch_width);
  const Index height = AxisWindow{pass.y.taps, pass.y.stride, pass.y.dilation}.span(patch_height);
  const Index cells = std::min(Index{1} << 20, (width + 1) * height);
  return (cells + Index{2} * bank_chunks) * chunks * chunk_bytes +
         term_table_bytes(Index{chunks} * pass.x.taps * pass.y.taps) +
         std::ssize(pass.inputs) * source_table_bytes(width + pass.x.dilation, height);
}

bool lay_out(TiledLaunch& launch, const TileShape& shape, const Capacity& capacity) {
  TiledJob& job = launch.job;
  const std::span stages(job.stages, job.stage_count);
  Region area{0, 0, shape.columns, shape.rows};
  for (const TiledStage& stage : stages.subspan(1)) {
    area.width -= stage.x.span(1) - 1;
    area.height -= stage.y.span(1) - 1;
  }
  if (area.width < 1 || area.height < 1 || (shape.slices > 1 && stages.size() > 1)) return false;
  job.tiles_across = Divider(divide_up(job.output.region.width, area.width));
  const int tiles = job.tiles_across.divisor * divide_up(job.output.region.height, area.height);

  Index sizes[2] = {};  // The stages take turns at two tiles.
  int turn = 0;
  for (int number = job.stage_count - 1; number >= 0; --number) {
    TiledStage& stage = stages[number];
    stage.area = area;
    if (stage.in_registers) continue;
    turn = 1 - turn;
    stage.input.start = turn;
    sizes[turn] = std::max(sizes[turn], lay_out_input(stage, number == 0, launch.in_half()));
    area = {area.left + stage.x.start, area.top + stage.y.start, stage.input.width,
            stage.input.height};
  }
  Index bytes = sizes[0] + sizes[1];
  const auto allocate = [&](Index size) { return int(std::exchange(bytes, bytes + size)); };
  for (TiledInput& input : std::span(job.inputs, job.input_count)) {
    input.table =
        allocate(source_table_bytes(area.width * job.column_step + job.partner, area.height));
  }
  for (TiledStage& stage : stages) {
    if (stage.in_registers) continue;
    stage.input.start *= int(sizes[0]);
    stage.block_groups = divide_up(stage.filters.groups, shape.slices);
    stage.term_table = allocate(term_table_bytes(stage.filters.terms));
    const Index weights = Index{stage.block_groups} * stage.filters.group_chunks * chunk_bytes;
    stage.cached_weights = shape.caches_weights ? allocate(weights) : -1;
    if (bytes > capacity.block_shared_bytes) return false;
    stage.patches_across = Divider(divide_up(stage.area.width, patch_width));
    stage.patches =
        Divider(stage.patches_across.divisor * divide_up(stage.area.height, patch_height));
  }
  job.input_width = Divider(stages[0].input.width);
  job.slices = Divider(divide_up(stages[0].filters.groups, stages[0].block_groups));
  launch.blocks = tiles * job.slices.divisor;
  launch.warps = shape.warps;
  if (launch.kernel >= TiledKernel::lean_halves) {
    const bool is_large = shape.warps == 8 && launch.blocks > 6 * capacity.multiprocessors;
    launch.kernel = is_large ? TiledKernel::crowded_halves : TiledKernel::lean_halves;
  }
  launch.shared_bytes = int(bytes);
  return true;
}

/// The blocks of a multiprocessor share its time, and each wave of them also waits as long as one
/// block would take alone. The factors are a least-squares fit to 9,000 launches on an H200, and
/// the shapes that they pick for a network run within about 5% of the best.
double estimate_cycles(const TiledLaunch& launch, const Capacity& capacity) {
  const TiledJob& job = launch.job;
  const SharedTile& tile = job.stages[0].input;
  double busy = 0;
  double alone = 0;
  auto bytes = double(job.output.bytes());
  for (int i = 0; i < job.input_count; ++i) {
    const TiledInput& input = job.inputs[i];
    const double turns = input.units.divisor * tile.width * divide_up(tile.height, 4) / 32.0;
    const bool is_async = input.loading == Loading::chunks || input.loading == Loading::quads;
    busy += is_async ? 40 * turns : 0;
    alone += std::ceil(turns / launch.warps) * (is_async ? 128 : 400);
    bytes += double(job.readers[i].plane.bytes());
  }
  double fused = 0;  // the cycles for a patch of the stages in registers that follow
  for (int number = job.stage_count - 1; number >= 0; --number) {
    const TiledStage& stage = job.stages[number];
    fused += patch_cycles(stage, launch.in_half());
    if (stage.in_registers) continue;
    const double patch = std::exchange(fused, 0);
    const int turns = stage.patches.divisor * stage.block_groups;
    const bool cached = stage.cached_weights >= 0;
    const double fetches = divide_up(stage.filters.terms, launch.in_half() ? 2 : 1);
    busy += turns * patch + (cached ? 0.2 * stage.block_groups * stage.filters.group_chunks : 0);
    alone += 900 + divide_up(turns, launch.warps) * (7.8 * patch + (cached ? 0 : 104 * fetches));
  }
  const auto resident =
      int(std::clamp<Index>(capacity.multiprocessor_shared_bytes / (launch.shared_bytes + 1024), 1,
                            resident_warps(launch.kernel) / launch.warps));
  const int blocks = divide_up(launch.blocks, capacity.multiprocessors);
  return launch_cycles + blocks * busy + divide_up(blocks, resident) * alone + bytes / 2660;
}

ShapeChoice choose_shape(TiledLaunch launch, const Capacity& capacity) {
  ShapeChoice best{{}, INFINITY};
  const auto consider = [&](const TileShape& shape) {
    if (!lay_out(launch, shape, capacity)) return;
    const double cycles = estimate_cycles(launch, capacity);
    if (cycles < best.cycles) best = {shape, cycles};
  };
  const int groups = launch.job.stage_count == 1 ? launch.job.stages[0].filters.groups : 1;
  for (int slices = 1; slices <= groups; slices += divide_up(slices, 3)) {
    for (const int columns : {16, 32, 64}) {
      for (const int rows : {4, 8, 12, 16, 24, 32}) {
        for (const int warps : {4, 8}) {
          consider({columns, rows, warps, slices, false});
          consider({columns, rows, warps, slices, true});
        }
      }
    }
  }
  return best;
}

}  // namespace texelnet::cuda::passes
