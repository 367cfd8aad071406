#pragma once

#include <optional>
#include <vector>

#include "mlp_gl/gl_backend.h"
#include "mlp_gl/quad_pass.h"

namespace texelnet::mlp_gl {

/// Some rows of a matrix like X: an RGBA32F array texture, and the target that renders into it.
/// A matrix is one band unless it is taller than a texture, or a shader's loop, may be.
struct Band {
  int first_row, rows;  ///< in texels
  gl::Texture texture;
  gl::Framebuffer target;
};
using Bands = std::vector<Band>;

/// The method of Jung and Oh: each layer is drawn into a texture that the next layer samples.
class LayerPasses {
 public:
  LayerPasses(const mlp::Network& network, const PassOptions& options, const gl::Limits& limits);

  /// X is this many columns wide, and holds `sheets()` vectors in each.
  int width() const { return width_; }
  int sheets() const { return sheets_; }

  /// The GLSL that declares SHEETS.
  const std::string& constants() const { return constants_; }
  std::string method() const;

  Bands& inputs() { return inputs_; }
  const Bands& outputs() const { return layers_.back().outputs; }

  /// Takes the first `columns` columns of X through all layers.
  void run(int columns) const;

  /// Does `work` as a stage that a benchmark may time.
  void stage(Stage which, const std::function<void()>& work) const {
    around_stage_ ? around_stage_(which, work) : work();
  }

 private:
  struct Layer {
    mlp::Activation activation;
    std::vector<std::vector<gl::Texture>> weights;  ///< by band of outputs, then of inputs
    std::vector<gl::Texture> biases;                ///< by band of outputs
    Bands products;                                 ///< only where the activation has its own pass
    std::optional<Band> totals;                     ///< only for a softmax
    Bands outputs;
  };

  Band make_band(int first_row, int rows) const;
  Bands make_bands(Index values) const;
  Layer make_layer(const mlp::Layer& layer, const Bands& inputs, bool two_passes);
  void multiply(const Layer& layer, const Bands& inputs, int columns) const;
  void activate(const Layer& layer, int columns) const;

  decltype(PassOptions::around_stage) around_stage_;
  int sheets_, band_rows_, width_;
  std::string constants_;
  QuadPass product_;
  std::optional<QuadPass> activate_, totals_;
  Bands inputs_;
  std::vector<Layer> layers_;
};

}  // namespace texelnet::mlp_gl
