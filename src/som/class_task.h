#pragma once

#include <cmath>

#include "core/random.h"
#include "data/row_set.h"

namespace texelnet::som {

/// Rows or prototypes, class after class.
struct ByClass {
  Matrix<float> vectors;
  std::vector<Index> starts{0};  ///< of each class, and then the end
  const data::GpuRows* on_gpu =
      nullptr;  ///< training rows may lie here instead, and `vectors` be empty

  data::Rows rows() const { return on_gpu != nullptr ? on_gpu->own() : vectors; }
  Matrix<float> pick(std::span<const Index> numbers) const {
    return on_gpu != nullptr ? on_gpu->pick(numbers) : data::HostRows(vectors).pick(numbers);
  }

  Index classes() const { return std::ssize(starts) - 1; }
  Index count(Index which) const { return starts[which + 1] - starts[which]; }
  std::vector<Index> counts() const {
    std::vector<Index> all(classes());
    for (Index which = 0; which < classes(); ++which) all[which] = count(which);
    return all;
  }
  MatrixView<const float> of(Index which) const {
    return vectors.view().row_range(starts[which], count(which));
  }
  Index class_of(Index row) const {
    return std::ranges::upper_bound(starts, row) - starts.begin() - 1;
  }
  bool operator==(const ByClass&) const = default;
};

/// The thresholds that are tried for a cluster count: 5%, 10% and so on of the largest squared
/// distance.
constexpr int share_count = 20;
TEXELNET_PORTABLE constexpr float share(int number) { return float(number + 1) / share_count; }

/// Latypova and Tumakov's rule: each row moves the nearest prototype of its own class towards
/// itself. The defaults are the paper's.
struct PaperRule {
  Index epochs = 84;
  float first_rate = 0.6F, decay = 0.96F;
  /// Rows of a class that find their winners at once; the updates then follow in row order. 1 is
  /// the sequential schedule.
  Index block = 1536;
  /// The paper's kernel instead: a thread for each row, and no order. CUDA only.
  bool racing = false;

  float rate(Index epoch) const { return first_rate * std::pow(decay, float(epoch)); }
};

/// Sato and Yamada's generalised learning vector quantisation. A row pulls the nearest prototype of
/// its class, and pushes the nearest of any other, down the slope of sigmoid(steepness · μ), where
/// μ = (d⁺ − d⁻) / (d⁺ + d⁻). Batches find their winners at once, and update in row order.
struct Glvq {
  Index epochs = 50;
  Index batch = 500;
  float first_step = 0.04F;  ///< it falls linearly to zero
  float steepness = 16;
  float spread = 1;  ///< a usual d⁺ + d⁻, so that one step suits data of any scale
  std::uint64_t seed = 0;

  /// The row at `position` of an epoch.
  TEXELNET_PORTABLE Index row(Index epoch, Index position, Index rows) const {
    return shuffled(position, rows, random_bits(seed, epoch));
  }

  /// The step of the batch that starts at `position`.
  float step(Index epoch, Index position, Index rows) const {
    return first_step * (1 - float(epoch * rows + position) / float(epochs * rows));
  }

  /// Rates for w += rate · (x − w), from the squared distances. The slope falls as 1 / (d⁺ + d⁻);
  /// it is measured against `spread`, and bounded for rows that lie on a prototype.
  struct Rates {
    float own, other;
  };
  TEXELNET_PORTABLE Rates rates(float own, float other, float step) const {
    const float sum = own + other;
    if (sum == 0) return {0, 0};
    const float loss = 1 / (1 + expf(steepness * (other - own) / sum));
    const float slope = step * 16 * loss * (1 - loss) * (spread / (sum + spread));
    return {slope * (other / sum), -slope * (own / sum)};
  }
};

}  // namespace texelnet::som
