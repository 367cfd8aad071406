#pragma once

#include <vector>

#include "mlp/network.h"

namespace texelnet::mlp {

/// What preprocessing makes from a page.
enum class Plane {
  grey,  ///< `grey_value` of each pixel
};

/// Grey as the network sees it, from -1 (black) to just under 1. It is centred, which keeps sums
/// small, and exact in fp16.
TEXELNET_PORTABLE constexpr float grey_value(std::uint8_t grey) { return float(grey) / 128 - 1; }

/// One input of the network: a plane, read at an offset from the pixel. y grows downwards.
/// Positions off the page read the nearest pixel on it.
struct Tap {
  int plane = 0, x = 0, y = 0;
  bool operator==(const Tap&) const = default;
};

/// The centre, and `radius` pixels along each of eight directions.
std::vector<Tap> star_taps(int radius);

/// The two tones of a mask.
constexpr std::uint8_t text_tone = 0, ground_tone = 255;

/// Preprocessing, taps and layers: a network with one output, which looks at a window around each
/// pixel. The pixel is text where the output exceeds the threshold.
class ImageModel {
 public:
  static constexpr int max_reach = 64;

  ImageModel(std::vector<Plane> planes, std::vector<Tap> taps, Network network,
             float threshold = 0.5F);

  const std::vector<Plane>& planes() const { return planes_; }
  const std::vector<Tap>& taps() const { return taps_; }
  const Network& network() const { return network_; }
  float threshold() const { return threshold_; }

  /// How far the furthest tap lies from the pixel, along either axis.
  int reach() const { return reach_; }

  bool operator==(const ImageModel&) const = default;

 private:
  std::vector<Plane> planes_;
  std::vector<Tap> taps_;
  Network network_;
  float threshold_;
  int reach_ = 0;
};

/// Writes the input vector of the pixel (x, y).
void gather_window(std::span<const Tap> taps, GreyView page, Index x, Index y,
                   std::span<float> inputs);

}  // namespace texelnet::mlp
