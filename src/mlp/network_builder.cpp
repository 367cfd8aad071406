#include "mlp/network_builder.h"

#include <fmt/core.h>

#include "core/error.h"

namespace texelnet::mlp {
namespace {

double element(const std::vector<double>& values, Index i, Index width) {
  if (values.size() != 1 && std::ssize(values) != width) {
    throw Error(fmt::format("a constant of {} values meets a layer of {}", values.size(), width));
  }
  return values[values.size() == 1 ? 0 : i];
}

}  // namespace

void NetworkBuilder::multiply(Matrix<float> weights) {
  if (weights.empty() || (width_ != 0 && weights.columns() != width_)) {
    throw Error(fmt::format("a matrix for {} inputs meets {} values", weights.columns(), width_));
  }
  width_ = weights.rows();
  Layer& layer = layers_.emplace_back(Layer{std::move(weights), std::vector<float>(width_)});
  for (Index unit = 0; unit < layer.units() && !waiting_.empty(); ++unit) {
    double bias = 0;
    for (Index k = 0; k < layer.inputs(); ++k) {
      double weight = layer.weights(unit, k);
      for (auto step = waiting_.rbegin(); step != waiting_.rend(); ++step) {
        bias += weight * element(step->offsets, k, layer.inputs());
        weight *= element(step->factors, k, layer.inputs());
      }
      layer.weights(unit, k) = float(weight);
    }
    layer.biases[unit] = float(bias);
  }
  waiting_.clear();
}

void NetworkBuilder::scale(const std::vector<double>& factors, const std::vector<double>& offsets) {
  if (!is_open()) {
    waiting_.push_back({factors, offsets});
    return;
  }
  Layer& layer = layers_.back();
  for (Index unit = 0; unit < width_; ++unit) {
    const double factor = element(factors, unit, width_);
    for (float& weight : layer.weights.row(unit)) weight = float(weight * factor);
    layer.biases[unit] = float(layer.biases[unit] * factor + element(offsets, unit, width_));
  }
}

void NetworkBuilder::activate(Activation activation) {
  open();
  layers_.back().activation = activation;
}

void NetworkBuilder::close_layer() {
  open();
  closed_ = layers_.size();
}

void NetworkBuilder::add_complement() {
  if (width_ != 1 || !has_layers() || layers_.back().activation != Activation::sigmoid ||
      !waiting_.empty()) {
    throw Error("only one sigmoid output can be joined with its complement");
  }
  const Layer single = layers_.back();
  Layer& pair = layers_.back();
  pair = {{2, single.inputs()}, {-single.biases[0], single.biases[0]}, Activation::sigmoid};
  for (Index k = 0; k < single.inputs(); ++k) {
    pair.weights(0, k) = -single.weights(0, k);
    pair.weights(1, k) = single.weights(0, k);
  }
  width_ = 2;
}

Network NetworkBuilder::finish() {
  if (!waiting_.empty()) open();
  return Network(std::move(layers_));
}

/// Whether the last layer can still absorb what follows it.
bool NetworkBuilder::is_open() const {
  return layers_.size() > closed_ && layers_.back().activation == Activation::identity;
}

void NetworkBuilder::open() {
  if (is_open()) return;
  if (width_ < 1 || width_ > 4096) {
    throw Error("a step with no matrix of its own needs a known width, of 4096 at most");
  }
  Matrix<float> identity(width_, width_);
  for (Index i = 0; i < width_; ++i) identity(i, i) = 1;
  multiply(std::move(identity));
}

}  // namespace texelnet::mlp
