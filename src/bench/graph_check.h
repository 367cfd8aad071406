#pragma once

#include "core/progress.h"
#include "mlp/backend.h"
#include "mlp/graph_model.h"

namespace texelnet::bench {

/// A random input for a graph, and the means to tell whether an engine gets it right. The reference
/// would take minutes at a size worth timing. So an engine must match the reference on a small
/// input, and match the CPU on the large one.
class GraphCheck {
 public:
  /// The model must outlive it. Throws if the network does not take this size.
  GraphCheck(const mlp::GraphModel& model, Index width, Index height, std::uint64_t seed);

  static double tolerance(mlp::Precision precision) {
    return precision == mlp::Precision::fp32 ? 1e-4 : 2e-2;
  }

  /// Filled with NaN.
  std::vector<float> blank_output() const;

  /// The whole call on the large input.
  void run(graph::Engine& engine, std::span<float> output, const Progress& progress = {}) const;

  /// The larger of the two errors, as a share of the largest output. `output` is that of `run`.
  double error(graph::Engine& engine, std::span<const float> output) const;

 private:
  const mlp::GraphModel& model_;
  mlp::Layout input_layout_, output_layout_;
  mlp::BatchSize input_size_, output_size_;
  std::vector<float> input_, expected_;
  graph::ImageView<const float> small_input_;
  graph::Image<double> small_expected_;
};

}  // namespace texelnet::bench
