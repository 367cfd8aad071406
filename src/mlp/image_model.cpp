#include "mlp/image_model.h"

#include <fmt/core.h>

#include <cmath>

#include "core/error.h"

namespace texelnet::mlp {

ImageModel::ImageModel(Preprocessing preprocessing, std::vector<Tap> taps, Network network,
                       float threshold)
    : preprocessing_(std::move(preprocessing)),
      taps_(std::move(taps)),
      network_(std::move(network)),
      threshold_(threshold),
      reach_(preprocessing_.checked_reach(taps_)) {
  if (std::ssize(taps_) != network_.inputs()) {
    throw Error(fmt::format("{} taps do not fit a {} network", taps_.size(), network_.shape()));
  }
  if (network_.outputs() != 1) {
    throw Error(fmt::format("an image model has one output, not {}", network_.outputs()));
  }
  if (network_.layers().back().activation == Activation::softmax) {
    throw Error("the softmax of one output is always 1; an image model needs a sigmoid there");
  }
  if (!std::isfinite(threshold_)) throw Error("the threshold is not a finite number");
  if (reach_ > max_reach) {
    throw Error(fmt::format("the model looks {} pixels far; the limit is {}", reach_, max_reach));
  }
}

void gather_window(std::span<const Tap> taps, GreyView page, Index x, Index y,
                   std::span<float> inputs) {
  for (std::size_t i = 0; i < taps.size(); ++i) {
    inputs[i] = grey_value(page.clamped(y + taps[i].y, x + taps[i].x));
  }
}

}  // namespace texelnet::mlp
