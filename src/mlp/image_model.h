#pragma once

#include "mlp/preprocessing.h"

namespace texelnet::mlp {

/// The two tones of a mask.
constexpr std::uint8_t text_tone = 0, ground_tone = 255;

/// Preprocessing, taps and layers: a network with one output, which looks at a window around each
/// pixel. The pixel is text where the output exceeds the threshold.
class ImageModel {
 public:
  static constexpr int max_reach = 768;

  ImageModel(Preprocessing preprocessing, std::vector<Tap> taps, Network network,
             float threshold = 0.5F);

  const Preprocessing& preprocessing() const { return preprocessing_; }
  const std::vector<Tap>& taps() const { return taps_; }
  const Network& network() const { return network_; }
  float threshold() const { return threshold_; }

  /// Whether the taps read the grey page itself.
  bool is_plain() const { return preprocessing_.is_plain(); }

  /// How far from a pixel the page can matter to it, along either axis.
  int reach() const { return reach_; }

  bool operator==(const ImageModel&) const = default;

 private:
  Preprocessing preprocessing_;
  std::vector<Tap> taps_;
  Network network_;
  float threshold_;
  int reach_;
};

/// Writes the input vector of the pixel (x, y), for a plain model.
void gather_window(std::span<const Tap> taps, GreyView page, Index x, Index y,
                   std::span<float> inputs);

}  // namespace texelnet::mlp
