#pragma once

#include "cuda/graph/cells.cuh"
#include "cuda/graph/tiled.h"

namespace texelnet::cuda::passes {

/// How far a column lies from the start of its row.
__device__ inline int column_offset(const SharedTile& tile, int x) {
  return (x & tile.split) * (tile.row_pitch >> 1) + (x >> tile.split) * chunk_bytes;
}

/// How far a quad lies from the start of its cell.
template <bool InHalf>
__device__ int quad_offset(const SharedTile& tile, int quad) {
  return InHalf ? (quad >> 1) * tile.chunk_pitch + (quad & 1) * 8 : quad * tile.chunk_pitch;
}

/// The threads of a block bring one reader's part of the first stage's input into shared memory.
template <bool InHalf>
class TileLoader {
 public:
  __device__ TileLoader(const TiledJob& job, int input, unsigned shared)
      : job_(job),
        tile_(job.stages[0].input),
        input_(job.inputs[input]),
        reader_(job.readers[input]),
        shared_(shared),
        listed_rows_((tile_.height + 3) & ~3) {}

  /// Applies the border and the resampling once for each row and column. The entries of a row and a
  /// column add up to the number of a stored cell, which is negative on a zero border. For the
  /// linear filter they are positions instead.
  __device__ void list_sources(int left, int top) const {
    const int count = listed_rows_ + tile_.width * job_.column_step + job_.partner;
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
      const bool is_row = i < listed_rows_;
      const Axis& axis = is_row ? reader_.y : reader_.x;
      const int u = bordered(axis, is_row ? top + i : left + i - listed_rows_, job_.border);
      const int cell = locate(axis, u).first * (is_row ? reader_.x.map.stored : 1);
      shared_at<int>(shared_ + input_.table + 4 * i) = u < 0 ? -(1 << 30)
                                                       : reader_.sampling == Sampling::linear
                                                           ? u
                                                           : cell;
    }
  }

  /// The copies may still be under way when this returns.
  __device__ void load(Writer& writer) const {
    if (input_.loading == Loading::chunks) {
      copy<uint4>(chunk_quads);
    } else if (InHalf && input_.loading == Loading::quads) {
      copy<uint2>(1);
    } else if (input_.loading == Loading::sums) {
      add(writer);
    } else if (input_.loading == Loading::converted_quads) {
      convert(writer);
    }
  }

 private:
  static constexpr int chunk_quads = InHalf ? 2 : 1;

  /// The entries of four cells, one below the other.
  struct Sources {
    int x, y[4];

    __device__ int cell(int i) const { return max(x + y[i], 0); }
    __device__ bool on_zero_border(int i) const { return x + y[i] < 0; }
  };

  /// One unit of four such cells, of which `rows` lie in the tile.
  struct Piece : Sources {
    int column, row, quad, rows;
    unsigned address;
  };

  __device__ Sources sources(const TiledInput& input, int column, int row) const {
    const unsigned table = shared_ + input.table;
    const int4 y = shared_at<int4>(table + 4 * row);
    return {shared_at<int>(table + 4 * (listed_rows_ + column)), {y.x, y.y, y.z, y.w}};
  }

  template <class Visit>
  __device__ void for_each_piece(int unit_quads, Visit visit) const {
    const int count = input_.units.divisor * tile_.width * (listed_rows_ >> 2);
#pragma unroll 1
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
      const Division unit = divide(i, input_.units), at = divide(unit.quotient, job_.input_width);
      const int quad = unit.remainder * unit_quads, column = at.remainder, row = 4 * at.quotient;
      const int source = column * job_.column_step + quad * job_.partner;
      visit(Piece{sources(input_, source, row), column, row, quad, tile_.height - row,
                  shared_ + tile_.start + row * tile_.row_pitch + column_offset(tile_, column) +
                      quad_offset<InHalf>(tile_, input_.first_quad + quad)});
    }
  }

  __device__ void add(Writer& writer) const {
    for_each_piece(chunk_quads, [&](const Piece& piece) {
      const Sources others = sources(job_.inputs[1], piece.column, piece.row);
      const int chunk = unsigned(piece.quad) / chunk_quads;
      const Elements<uint4> first(job_.readers[0].plane, chunk),
          second(job_.readers[1].plane, chunk);
      uint4 a[4], b[4];
#pragma unroll
      for (int i = 0; i < 4; ++i)
        a[i] = *first.at(piece.cell(i)), b[i] = *second.at(others.cell(i));
      const auto sum = [&](unsigned x, unsigned y) {
        return InHalf ? writer.add_halves(x, y)
                      : __float_as_uint(__uint_as_float(x) + __uint_as_float(y));
      };
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const uint4 sums{sum(a[i].x, b[i].x), sum(a[i].y, b[i].y), sum(a[i].z, b[i].z),
                         sum(a[i].w, b[i].w)};
        if (i < piece.rows) {
          shared_at<uint4>(piece.address + i * tile_.row_pitch) =
              piece.on_zero_border(i) ? uint4{} : sums;
        }
      }
    });
  }

  template <class Unit>
  __device__ void copy(int unit_quads) const {
    for_each_piece(unit_quads, [&](const Piece& piece) {
      // A plane that is copied in quads has just one. The next place is a partner's, or padding.
      constexpr bool in_quads = sizeof(Unit) < chunk_bytes;
      const bool pads = in_quads && piece.quad > 0 && job_.partner == 0;
      const Elements<Unit> units(reader_.plane, in_quads ? 0 : unsigned(piece.quad) / unit_quads);
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const Unit* from = units.at(piece.cell(i));
        if (i == 0 || i < piece.rows)
          copy_async<Unit>(piece.address + i * tile_.row_pitch, from,
                           pads || piece.on_zero_border(i));
      }
    });
  }

  __device__ void convert(Writer& writer) const {
    for_each_piece(1, [&](const Piece& piece) {
      const int quad = min(piece.quad, reader_.plane.quads - 1);
      const bool pads = quad < piece.quad && job_.partner == 0;
      float4 values[4];
      if (reader_.sampling == Sampling::linear) {
        read_linear(reader_, piece.x, piece.y, quad, values);
      } else {
        passes::load(reader_.plane, {piece.cell(0), piece.cell(1), piece.cell(2), piece.cell(3)},
                     quad, values);
      }
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const float4 value = pads || piece.on_zero_border(i) ? float4{} : values[i];
        const unsigned to = piece.address + i * tile_.row_pitch;
        if constexpr (InHalf) {
          const uint2 halves = writer.to_halves(value);
          if (i < piece.rows) shared_at<uint2>(to) = halves;
        } else if (i < piece.rows) {
          shared_at<float4>(to) = value;
        }
      }
    });
  }

  const TiledJob& job_;
  const SharedTile& tile_;
  const TiledInput& input_;
  const PlaneReader& reader_;
  unsigned shared_;
  int listed_rows_;
};

}  // namespace texelnet::cuda::passes
