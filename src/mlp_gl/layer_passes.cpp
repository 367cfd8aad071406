#include "mlp_gl/layer_passes.h"

#include <fmt/core.h>

#include "embedded/shaders.h"
#include "mlp_gl/network_glsl.h"

namespace texelnet::mlp_gl {
namespace {

/// OpenGL promises eight render targets.
constexpr int most_sheets = 8;

/// llvmpipe ends a shader's loops, silently, after 65,535 iterations in all. A band of this many
/// texels keeps every pass well below that.
constexpr Index most_band_rows = 1024;

/// For all the matrices that are as wide as X.
constexpr Index memory_budget = Index{1} << 28;

int fit_width(const mlp::Network& network, Index wanted, Index sheets, Index band_rows,
              const gl::Limits& limits) {
  Index values = round_up(network.inputs(), 4);
  Index work = 0;
  for (const mlp::Layer& layer : network.layers()) {
    values += 2 * round_up(layer.units(), 4);
    work = std::max(
        work, std::min(layer.inputs(), 4 * band_rows) * std::min(layer.units(), 4 * band_rows));
  }
  const Index vectors = std::min(memory_budget / (4 * values), limits.work_per_draw / work);
  return int(std::clamp<Index>(std::min(wanted, vectors / sheets), 1, limits.texture_size));
}

/// `part` of `values` as RGBA texels, with `padding` where it reaches past them.
Matrix<float> padded(MatrixView<const float> values, const Rect& part, float padding) {
  Matrix<float> texels(part.height, part.width, padding);
  const Index columns = std::min(part.width, values.columns() - part.x);
  const Index rows = std::min(part.height, values.rows() - part.y);
  copy(values.block({part.x, part.y, columns, rows}), texels.view().block({0, 0, columns, rows}));
  return texels;
}

gl::Texture texture_of(MatrixView<const float> texels) {
  gl::Texture texture(GL_RGBA32F, {texels.columns() / 4, texels.rows()});
  texture.write(texels);
  return texture;
}

}  // namespace

LayerPasses::LayerPasses(const mlp::Network& network, const PassOptions& options,
                         const gl::Limits& limits)
    : around_stage_(options.around_stage),
      sheets_(options.paper_arrangement ? 1 : most_sheets),
      band_rows_(int(std::min(limits.texture_size / 4, most_band_rows))),  // W has a row a unit
      width_(fit_width(network, options.texture_width, sheets_, band_rows_, limits)),
      constants_(fmt::format("const int SHEETS = {};\n", sheets_)),
      product_({constants_, shaders::activation_glsl, shaders::passes_product_frag}),
      inputs_(make_bands(network.inputs())) {
  for (const mlp::Layer& layer : network.layers()) {
    const Bands& inputs = layers_.empty() ? inputs_ : layers_.back().outputs;
    const bool two_passes = options.paper_arrangement || inputs.size() > 1 ||
                            layer.activation == mlp::Activation::softmax;
    layers_.push_back(make_layer(layer, inputs, two_passes));
  }
}

std::string LayerPasses::method() const {
  return fmt::format("{} a layer, texture width {}", sheets_ == 1 ? "two passes" : "one pass",
                     width_);
}

Band LayerPasses::make_band(int first_row, int rows) const {
  gl::Texture texture(GL_RGBA32F, {width_, rows}, sheets_);
  gl::Framebuffer target = gl::Framebuffer::of_layers(texture, sheets_);
  return {first_row, rows, std::move(texture), std::move(target)};
}

Bands LayerPasses::make_bands(Index values) const {
  const int rows = int(divide_up(values, 4));
  Bands bands;
  for (int first = 0; first < rows; first += band_rows_) {
    bands.push_back(make_band(first, std::min(band_rows_, rows - first)));
  }
  return bands;
}

LayerPasses::Layer LayerPasses::make_layer(const mlp::Layer& layer, const Bands& inputs,
                                           bool two_passes) {
  const bool softmax = layer.activation == mlp::Activation::softmax;
  Layer made{.activation = layer.activation, .outputs = make_bands(layer.units())};
  for (const Band& out : made.outputs) {
    const Index first_unit = Index{4} * out.first_row;
    const Index units = Index{4} * out.rows;
    std::vector<gl::Texture>& weights = made.weights.emplace_back();
    for (const Band& in : inputs) {
      const Rect block{Index{4} * in.first_row, first_unit, Index{4} * in.rows, units};
      weights.push_back(texture_of(padded(layer.weights, block, 0)));
    }
    const Matrix<float> biases = padded({layer.biases.data(), 1, layer.units(), layer.units()},
                                        {first_unit, 0, units, 1}, softmax ? -1e37F : 0);
    made.biases.push_back(texture_of({biases.values().data(), out.rows, 4, 4}));
  }
  if (two_passes) {
    made.products = make_bands(layer.units());
    if (!activate_) {
      activate_ = QuadPass({constants_, shaders::activation_glsl, shaders::passes_activate_frag});
    }
  }
  if (softmax) {
    made.totals = make_band(0, int(made.outputs.size()));
    if (!totals_) totals_ = QuadPass({constants_, shaders::passes_totals_frag});
  }
  return made;
}

void LayerPasses::run(int columns) const {
  const Bands* inputs = &inputs_;
  for (const Layer& layer : layers_) {
    stage(Stage::product, [&] { multiply(layer, *inputs, columns); });
    if (!layer.products.empty()) stage(Stage::activation, [&] { activate(layer, columns); });
    inputs = &layer.outputs;
  }
}

void LayerPasses::multiply(const Layer& layer, const Bands& inputs, int columns) const {
  const bool finish = layer.products.empty();
  const Bands& targets = finish ? layer.outputs : layer.products;
  product_.set("finish", finish).set("activation", activation_code(layer.activation));
  glBlendFunc(GL_ONE, GL_ONE);
  for (std::size_t out = 0; out < targets.size(); ++out) {
    product_.sample("B", 1, layer.biases[out].id());
    for (std::size_t in = 0; in < inputs.size(); ++in) {
      if (in == 1) glEnable(GL_BLEND);  // Later bands of X add to the first one's product.
      product_.sample("W", 0, layer.weights[out][in].id()).sample("X", 2, inputs[in].texture.id());
      product_.draw(targets[out].target, {columns, targets[out].rows});
    }
    glDisable(GL_BLEND);
  }
}

void LayerPasses::activate(const Layer& layer, int columns) const {
  const auto bind_band = [&layer](const QuadPass& pass, std::size_t band) {
    pass.sample("products", 2, layer.products[band].texture.id());
    pass.sample("B", 1, layer.biases[band].id());
  };
  for (std::size_t band = 0; layer.totals && band < layer.outputs.size(); ++band) {
    bind_band(*totals_, band);
    totals_->draw(layer.totals->target, {columns, 1}, {0, band});
  }
  activate_->set("activation", activation_code(layer.activation))
      .sample("totals", 3, layer.totals ? layer.totals->texture.id() : 0);
  for (std::size_t band = 0; band < layer.outputs.size(); ++band) {
    bind_band(*activate_, band);
    activate_->draw(layer.outputs[band].target, {columns, layer.outputs[band].rows});
  }
}

}  // namespace texelnet::mlp_gl
