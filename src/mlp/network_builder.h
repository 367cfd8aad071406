#pragma once

#include "mlp/network.h"

namespace texelnet::mlp {

/// Folds a chain of products, scalings and activations into layers.
class NetworkBuilder {
 public:
  /// `inputs` may be 0 if it is not known yet.
  explicit NetworkBuilder(Index inputs) : width_(inputs) {}

  /// How many values the chain has now; 0 if that is not known yet.
  Index width() const { return width_; }
  bool has_layers() const { return !layers_.empty(); }

  /// x = weights · x
  void multiply(Matrix<float> weights);

  /// x = factors · x + offsets, value by value. A list of one stands for all.
  void scale(const std::vector<double>& factors, const std::vector<double>& offsets);

  void activate(Activation activation);

  /// Ends the last layer, so that the scalings after it go into the next one.
  void close_layer();

  /// Turns one sigmoid output p into the two outputs 1 - p and p.
  void add_complement();

  Network finish();

 private:
  struct Scaling {
    std::vector<double> factors, offsets;
  };

  bool is_open() const;
  void open();

  Index width_;
  std::vector<Layer> layers_;
  std::size_t closed_ = 0;        ///< how many layers `close_layer` has ended
  std::vector<Scaling> waiting_;  ///< for the next layer to absorb
};

}  // namespace texelnet::mlp
