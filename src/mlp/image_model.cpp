#include "mlp/image_model.h"

#include <fmt/core.h>

#include <cmath>

#include "core/error.h"

namespace texelnet::mlp {

std::vector<Tap> star_taps(int radius) {
  std::vector<Tap> taps;
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      if (x == 0 || y == 0 || std::abs(x) == std::abs(y)) taps.push_back({0, x, y});
    }
  }
  return taps;
}

ImageModel::ImageModel(std::vector<Plane> planes, std::vector<Tap> taps, Network network,
                       float threshold)
    : planes_(std::move(planes)),
      taps_(std::move(taps)),
      network_(std::move(network)),
      threshold_(threshold) {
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
  for (const Tap& tap : taps_) {
    if (tap.plane < 0 || tap.plane >= std::ssize(planes_)) {
      throw Error(fmt::format("a tap names plane {}, which the model lacks", tap.plane));
    }
    if (std::min(tap.x, tap.y) < -max_reach || std::max(tap.x, tap.y) > max_reach) {
      throw Error(
          fmt::format("the tap ({}, {}) is past the limit of {} pixels", tap.x, tap.y, max_reach));
    }
    reach_ = std::max({reach_, std::abs(tap.x), std::abs(tap.y)});
  }
}

void gather_window(std::span<const Tap> taps, GreyView page, Index x, Index y,
                   std::span<float> inputs) {
  for (std::size_t i = 0; i < taps.size(); ++i) {
    inputs[i] = grey_value(page.clamped(y + taps[i].y, x + taps[i].x));
  }
}

}  // namespace texelnet::mlp
