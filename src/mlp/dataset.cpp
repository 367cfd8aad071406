#include "mlp/dataset.h"

namespace texelnet::mlp {

Dataset split_dataset(Matrix<float> inputs, Matrix<float> targets, double share,
                      std::uint64_t seed) {
  Random random(seed, 0x5b117);
  for (Index row = inputs.rows() - 1; row > 0; --row) {
    const Index other = random.below(row + 1);
    std::ranges::swap_ranges(inputs.row(row), inputs.row(other));
    std::ranges::swap_ranges(targets.row(row), targets.row(other));
  }
  const auto held_out = Index(share * double(inputs.rows()));
  return {std::move(inputs), std::move(targets), held_out};
}

Scaling standardise(Matrix<float>& values, Index rows) {
  const Index columns = values.columns();
  Scaling scaling{std::vector<double>(columns), std::vector<double>(columns)};
  for (Index row = 0; row < rows; ++row) {  // Welford's update
    for (Index x = 0; x < columns; ++x) {
      const double change = values(row, x) - scaling.mean[x];
      scaling.mean[x] += change / double(row + 1);
      scaling.deviation[x] += change * (values(row, x) - scaling.mean[x]);
    }
  }
  for (double& deviation : scaling.deviation) {
    deviation = deviation > 0 ? std::sqrt(deviation / double(rows)) : 1;
  }
  for (Index row = 0; row < values.rows(); ++row) {
    for (Index x = 0; x < columns; ++x) {
      values(row, x) = float((values(row, x) - scaling.mean[x]) / scaling.deviation[x]);
    }
  }
  return scaling;
}

Network absorb_scaling(const Network& network, const Scaling& inputs, const Scaling& outputs) {
  std::vector<Layer> layers = network.layers();
  Layer& first = layers.front();
  for (Index unit = 0; unit < first.units(); ++unit) {
    double bias = first.biases[unit];
    for (Index x = 0; x < first.inputs(); ++x) {
      float& weight = first.weights(unit, x);
      weight = float(weight / inputs.deviation[x]);
      bias -= weight * inputs.mean[x];
    }
    first.biases[unit] = float(bias);
  }
  Layer& last = layers.back();
  for (Index unit = 0; unit < std::ssize(outputs.mean); ++unit) {
    for (float& weight : last.weights.row(unit)) weight = float(weight * outputs.deviation[unit]);
    last.biases[unit] = float(last.biases[unit] * outputs.deviation[unit] + outputs.mean[unit]);
  }
  return Network(std::move(layers));
}

}  // namespace texelnet::mlp
