#include "mlp_gl/tiled_engine.h"

#include "embedded/shaders.h"
#include "gl/program.h"
#include "mlp_gl/network_glsl.h"

namespace texelnet::mlp_gl {
namespace {

// As in shaders/tiled_layer.comp.
constexpr int tile_side = 128, slab = 16;

/// Keeps the loops of both shaders below llvmpipe's limit of 65,535 iterations.
constexpr Index longest_loop = 16384;

/// The shader does this many times as many multiply-adds a second as a fragment pass.
constexpr Index efficiency = 4;

/// The weights on some of a layer's inputs.
struct WeightBand {
  glm::ivec2 inputs;  ///< the first, and the end
  gl::Buffer weights;
};

struct TiledLayer {
  TiledLayer(const mlp::Layer& layer, const gl::Limits& limits)
      : inputs(int(layer.inputs())), units(int(layer.units())), activation(layer.activation) {
    const Index padded_units = round_up(layer.units(), tile_side);
    const Index step =
        std::min(limits.buffer_bytes / (4 * padded_units) / slab * slab, longest_loop);
    for (Index first = 0; first < inputs; first += step) {
      const Index count = std::min(step, inputs - first);
      bands.push_back({{first, first + count}});
      bands.back().weights.write(transposed(layer.weights.view().block({first, 0, count, units}),
                                            round_up(count, slab), padded_units));
    }
    biases.write(std::as_bytes(std::span(layer.biases)));
    const Index tile_work = tile_side * padded_units * std::min<Index>(step, inputs);
    tiles_per_dispatch =
        int(std::clamp<Index>(efficiency * limits.work_per_draw / tile_work, 1, 65535));
  }

  int inputs, units;
  mlp::Activation activation;
  int tiles_per_dispatch;
  std::vector<WeightBand> bands;
  gl::Buffer biases, outputs;
};

class TiledRows final : public mlp::RowEngine {
 public:
  TiledRows(const mlp::Network& network, Index max_rows, const gl::Limits& limits)
      : max_rows_(max_rows), layer_({shaders::activation_glsl, shaders::tiled_layer_comp}) {
    for (const mlp::Layer& layer : network.layers()) {
      layers_.emplace_back(layer, limits);
      if (layer.activation == mlp::Activation::softmax && softmax_.id() == 0) {
        softmax_ = gl::Program({shaders::tiled_softmax_comp});
      }
    }
  }

  std::string method() const override { return "one tiled dispatch a layer"; }
  Index max_rows() const override { return max_rows_; }

  void upload(MatrixView<const float> rows) override {
    tiles_ = int(divide_up(rows.rows(), tile_side));
    const Index column_bytes = Index{4} * tiles_ * tile_side;
    table_.reserve(column_bytes * rows.columns());
    for (TiledLayer& layer : layers_) layer.outputs.reserve(column_bytes * layer.units);
    table_.write(rows);
  }

  void run() override {
    table_.bind(0);
    for (const TiledLayer& layer : layers_) {
      layer.biases.bind(2);
      layer.outputs.bind(3);
      multiply(layer);
      if (layer.activation == mlp::Activation::softmax) {
        softmax_.set("units", layer.units).dispatch({tiles_, 1});
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
      }
      layer.outputs.bind(0);
    }
  }

  void download(MatrixView<float> outputs) override { layers_.back().outputs.read(outputs); }

 private:
  void multiply(const TiledLayer& layer) const {
    layer_.set("inputs", layer.inputs)
        .set("units", layer.units)
        .set("activation", activation_code(layer.activation));
    for (const WeightBand& band : layer.bands) {
      band.weights.bind(1);
      layer_.set("band", band.inputs);
      for (int first = 0; first < tiles_; first += layer.tiles_per_dispatch) {
        layer_.set("first_row", first * tile_side)
            .dispatch({divide_up(layer.units, tile_side),
                       std::min(layer.tiles_per_dispatch, tiles_ - first)});
      }
      glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    }
  }

  Index max_rows_;
  int tiles_ = 0;
  gl::Program layer_, softmax_;
  gl::Buffer table_;
  std::vector<TiledLayer> layers_;
};

}  // namespace

std::unique_ptr<mlp::RowEngine> make_tiled_engine(const mlp::Network& network,
                                                  const gl::Limits& limits) {
  const Index longest_row = round_up(std::max(network.inputs(), network.widest()), tile_side);
  const Index tiles = std::min<Index>(limits.buffer_bytes / (4 * longest_row * tile_side), 65535);
  if (tiles == 0 || network.widest() > longest_loop) return nullptr;
  return std::make_unique<TiledRows>(network, tiles * tile_side, limits);
}

}  // namespace texelnet::mlp_gl
