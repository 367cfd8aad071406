#include "cuda/graph/weights.h"

#include <cuda_fp16.h>

#include "cuda/graph/tile_shapes.h"

namespace texelnet::cuda::passes {
namespace {

using graph::Graph;
using graph::Pass;

/// Wide inputs start at a whole chunk, so that they can be copied in chunks. Narrow ones share one.
std::vector<int> place_inputs(const Graph& graph, const Pass& pass, int chunk_quads) {
  std::vector<int> first_quads;
  int end = 0;
  for (const graph::Input& input : pass.inputs) {
    const int quads = divide_up(graph.channels(input.plane), 4);
    const int alignment = quads == 1 ? 1 : chunk_quads;
    first_quads.push_back(round_up(end, alignment));
    end = first_quads.back() + round_up(quads, alignment);
  }
  first_quads.push_back(round_up(end, chunk_quads));
  return first_quads;
}

/// A convolution's weights by the places of its inputs' channels in a cell; zero for any padding.
/// A single quad of outputs is repeated throughout its group, as in `in_whole_groups`.
class PaddedWeights {
 public:
  PaddedWeights(const Graph& graph, const Pass& pass, const std::vector<int>& first_quads,
                bool pairs_cells = false)
      : pass_(pass), pairs_cells_(pairs_cells), channel_at_(Index{4} * first_quads.back(), -1) {
    for (std::size_t i = 0; i < pass.inputs.size(); ++i) {
      for (int c = 0; c < graph.channels(pass.inputs[i].plane); ++c)
        channel_at_[4 * first_quads[i] + c] = depth_++;
    }
  }

  float operator()(Index output, Index tap, Index place) const {
    if (pass_.channels <= 4) output %= 4;
    if (pairs_cells_) {
      const Index pairs = divide_up(pass_.x.taps, 2);
      const Index across = tap % pairs * 2 + place / 4;
      if (across >= pass_.x.taps) return 0;
      tap = tap / pairs * pass_.x.taps + across;
      place %= 4;
    }
    if (output >= pass_.channels || channel_at_[place] < 0) return 0;
    return pass_
        .weights[(output * pass_.x.taps * pass_.y.taps + tap) * depth_ + channel_at_[place]];
  }

 private:
  const Pass& pass_;
  bool pairs_cells_;
  std::vector<int> channel_at_;
  int depth_ = 0;
};

Filters describe_filters(const Graph& graph, const Pass& pass, int chunks, bool in_half) {
  const bool pairs_cells =
      in_half && pass.inputs.size() == 1 && graph.input_channels(pass) <= 4 && pass.x.taps > 1;
  const int across = pairs_cells ? divide_up(pass.x.taps, 2) : pass.x.taps;
  const bool unrolls = in_half && pass.y.taps == 3 && pass.y.stride == 1 && pass.y.dilation == 1;
  const int down = unrolls ? 3 : 1;
  const int terms = chunks * across * pass.y.taps / down;
  return {.chunks = Divider(chunks),
          .taps_across = Divider(across),
          .terms = terms,
          .unrolled_taps = down,
          .pairs_cells = pairs_cells,
          .groups = divide_up(pass.channels, group_channels),
          .group_chunks = group_channels * (in_half ? round_up(terms, 2) * down : terms)};
}

/// In the order group, pair of terms, unrolled tap, lane. A lane's eight halves are its share of
/// the right-hand side of two products, which give the first and the second half of each quad.
std::vector<__half> for_tensor_cores(const Filters& filters, const PaddedWeights& weights) {
  const int chunks = filters.chunks.divisor;
  std::vector<__half> all(Index{8} * filters.groups * filters.group_chunks, __float2half(0));
  for (Index i = 0; i < std::ssize(all); ++i) {
    const Index lane = i / 8 % 32;
    const Index product = i / 8 % filters.group_chunks / 32;
    const Index term = product / filters.unrolled_taps * 2 + i / 2 % 2;
    if (term >= filters.terms) continue;
    const Index output =
        i / 8 / filters.group_chunks * group_channels + lane / 8 * 4 + i / 4 % 2 * 2 + lane / 4 % 2;
    const Index tap = term / chunks + product % filters.unrolled_taps * filters.taps_across.divisor;
    all[i] = __float2half(weights(output, tap, term % chunks * 8 + lane % 4 * 2 + i % 2));
  }
  return all;
}

/// In the order group, term, input channel, output channel.
std::vector<float> for_registers(const Filters& filters, const PaddedWeights& weights) {
  const int chunks = filters.chunks.divisor;
  std::vector<float> all(Index{4} * filters.groups * filters.group_chunks);
  for (Index i = 0; i < std::ssize(all); ++i) {
    const Index term = i / 64 % filters.terms;
    all[i] = weights(i / 64 / filters.terms * group_channels + i % 16, term / chunks,
                     term % chunks * 4 + i / 16 % 4);
  }
  return all;
}

std::vector<float> for_direct_kernel(const Graph& graph, const Pass& pass, Index quads) {
  const Index taps = Index{pass.x.taps} * pass.y.taps;
  if (pass.operation == graph::Operation::depthwise) {
    std::vector<float> all(taps * 4 * quads);
    for (Index i = 0; i < std::ssize(pass.weights); ++i)
      all[i % taps * 4 * quads + i / taps] = pass.weights[i];
    return all;
  }
  const std::vector<int> first_quads = place_inputs(graph, pass, 1);
  const PaddedWeights weights(graph, pass, first_quads);
  const Index depth = first_quads.back();
  std::vector<float> all(taps * depth * quads * 16);
  for (Index i = 0; i < std::ssize(all); ++i) {
    const Index term = i / 16 / quads;
    all[i] = weights(i / 16 % quads * 4 + i % 4, term / depth, term % depth * 4 + i / 4 % 4);
  }
  return all;
}

/// With at most four channels in and out, most of a product of 16 x 16 would be padding.
bool suits_tiles(const Graph& graph, const Pass& pass) {
  return pass.operation == graph::Operation::convolution &&
         std::max(pass.channels, graph.input_channels(pass)) > 4 &&
         std::ssize(pass.reads()) <= TiledJob::max_readers &&
         std::ssize(pass.steps) <= TiledJob::max_steps;
}

std::vector<float> in_whole_groups(std::vector<float> values) {
  if (values.size() == 1) values.resize(4, float{values[0]});
  const bool is_one_quad = values.size() <= 4;
  values.resize(round_up(values.size(), group_channels));
  for (std::size_t i = 4; is_one_quad && i < values.size(); ++i) values[i] = values[i % 4];
  return values;
}

}  // namespace

bool fits_half(const Graph& graph) {
  return std::ranges::all_of(graph.passes(), [&](const Pass& pass) {
    float largest = 0;
    for (const float weight : pass.weights) largest = std::max(largest, std::abs(weight));
    return !suits_tiles(graph, pass) || largest == 0 || (largest >= 0x1p-10F && largest <= 65504);
  });
}

template <class Chunk, class T>
const Chunk* Weights::upload(const Device& device, const std::vector<T>& values) {
  if (values.empty()) return nullptr;
  const auto bytes = Index(values.size() * sizeof(T));
  Buffer<char>& buffer = memory_.emplace_back(device);
  buffer.upload({reinterpret_cast<const char*>(values.data()), 1, bytes, bytes});
  return reinterpret_cast<const Chunk*>(buffer.data());
}

Weights::Weights(const Device& device, const Graph& graph, bool in_half, Index shared_bytes)
    : in_half_(in_half) {
  const int chunk_quads = in_half ? 2 : 1;
  for (const Pass& pass : graph.passes()) {
    PassWeights& own = passes_.emplace_back();
    own.biases = upload<float4>(device, in_whole_groups(pass.biases));
    for (const graph::Step& step : pass.steps)
      own.constants.push_back(upload<float4>(device, in_whole_groups(step.constants)));
    own.first_quads = place_inputs(graph, pass, chunk_quads);
    const int chunks = own.first_quads.back() / chunk_quads;
    if (suits_tiles(graph, pass) && smallest_tile_bytes(pass, chunks) <= shared_bytes) {
      Filters& filters = own.filters.emplace(describe_filters(graph, pass, chunks, in_half));
      const PaddedWeights weights(graph, pass, own.first_quads, filters.pairs_cells);
      filters.weights = in_half ? upload<uint4>(device, for_tensor_cores(filters, weights))
                                : upload<uint4>(device, for_registers(filters, weights));
    } else if (!pass.weights.empty()) {
      own.direct_quads = round_up(pass.channels, 8) / 4;
      own.direct = upload<float4>(device, for_direct_kernel(graph, pass, own.direct_quads));
    }
  }
}

}  // namespace texelnet::cuda::passes
