#pragma once

#include <functional>
#include <optional>

#include "mlp/cpu_pipeline.h"
#include "mlp/plane_layout.h"

namespace texelnet::mlp::cpu {

/// The planes of a tile, on the host. Everything is done a run of cells at a time.
class Planes {
 public:
  explicit Planes(Preprocessing preprocessing) : preprocessing_(std::move(preprocessing)) {}

  /// With no `contrast`, the tile is the whole page.
  void compute(GreyView tile, std::optional<int> contrast = {});

  const PlaneLayout& layout() const { return layout_; }
  MatrixView<const float> plane(int number) const;

  /// What a tap is for the cells of `level` from (x, y) on; `block_samples` of them at most.
  void read(const PlacedTap& tap, int level, int x, int y, std::span<float> values) const;

  /// The input vector of one cell.
  void gather(std::span<const PlacedTap> taps, int level, int x, int y,
              std::span<float> inputs) const {
    for (std::size_t k = 0; k < taps.size(); ++k)
      inputs[k] = tap_value(arena_.data(), taps[k], level, x, y);
  }

  /// Takes the outputs for `count` cells from (x, y) on. It is called from several threads.
  using Store = std::function<void(Block& outputs, int x, int y, int count)>;

  /// Runs a network at all of `cells`.
  void run(std::span<const Tap> taps, const Network& network, const Cells& cells,
           const Store& store) const;

 private:
  void read_line(const Cells& cells, int x, int y, int step, std::span<float> values) const;
  void pool(const PlaneTask& task, int x, int y, std::span<float> values) const;
  void combine(const PlaneTask& task, int x, int y, std::span<float> values) const;

  Preprocessing preprocessing_;
  PlaneLayout layout_;
  std::vector<float> arena_;
};

}  // namespace texelnet::mlp::cpu
