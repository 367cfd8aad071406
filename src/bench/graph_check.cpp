#include "bench/graph_check.h"

#include "core/random.h"
#include "graph/cpu_engine.h"
#include "graph/reference.h"
#include "graph/tiling.h"
#include "jobs/graph_job.h"

namespace texelnet::bench {
namespace {

/// The least square from 48 × 48 on that the network takes; or else the whole input.
Rect small_part(const graph::Graph& graph, Index width, Index height) {
  for (Index side = 48; side < std::min({width, height, Index{1024}}); ++side) {
    try {
      graph::make_plan(graph, side, side);
      return {0, 0, side, side};
    } catch (const Error&) {
      continue;
    }
  }
  return {0, 0, width, height};
}

/// Infinite if just one of two values is NaN.
template <class T>
double relative_error(std::span<const float> found, const std::vector<T>& expected) {
  double largest = 1e-30;
  double error = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (std::isfinite(expected[i])) largest = std::max<double>(largest, std::abs(expected[i]));
    if (found[i] == expected[i] || (std::isnan(found[i]) && std::isnan(expected[i]))) continue;
    const double difference = std::abs(found[i] - expected[i]);
    error = std::isnan(difference) ? INFINITY : std::max(error, difference);
  }
  return error / largest;
}

}  // namespace

GraphCheck::GraphCheck(const mlp::GraphModel& model, Index width, Index height, std::uint64_t seed)
    : model_(model),
      input_layout_(model.takes_rows() ? mlp::Layout::nhwc() : model.input),
      output_layout_(model.takes_rows() ? mlp::Layout::nhwc() : model.output),
      input_size_{1, model.inputs(), width, height},
      output_size_{1, model.outputs()} {
  std::tie(output_size_.width, output_size_.height) =
      jobs::output_sides(model.graph, width, height);
  require_memory(
      4.0 * double(width * height) * double(model.inputs()) +
          8.0 * double(output_size_.width * output_size_.height) * double(model.outputs()),
      "an input of this size");
  input_.resize(model.inputs() * width * height);
  Random random(seed);
  for (float& value : input_) value = random.uniform(0, 1);
  expected_ = blank_output();
  run(*graph::make_cpu_engine(model.graph), expected_);
  small_input_ = input_layout_.view<const float>(input_.data(), input_size_)
                     .block(small_part(model.graph, width, height));
  small_expected_ = graph::run_reference(model.graph, small_input_);
}

std::vector<float> GraphCheck::blank_output() const {
  return std::vector(output_size_.channels * output_size_.width * output_size_.height, NAN);
}

void GraphCheck::run(graph::Engine& engine, std::span<float> output,
                     const Progress& progress) const {
  graph::run(engine, model_.graph, input_layout_.view(input_.data(), input_size_),
             output_layout_.view(output.data(), output_size_), engine.limits(), progress);
}

double GraphCheck::error(graph::Engine& engine, std::span<const float> output) const {
  const graph::Image<float> small = graph::run(engine, model_.graph, small_input_);
  return std::max(relative_error(small.values, small_expected_.values),
                  relative_error(output, expected_));
}

}  // namespace texelnet::bench
