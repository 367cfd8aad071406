#include "mlp/dataset.h"

#include <numeric>

namespace texelnet::mlp {
namespace {

template <class Swap>
void shuffle(Index rows, std::uint64_t seed, Swap swap) {
  Random random(seed, 0x5b117);
  for (Index row = rows - 1; row > 0; --row) swap(row, random.below(row + 1));
}

}  // namespace

std::vector<Index> split_order(Index rows, std::uint64_t seed) {
  std::vector<Index> order(rows);
  std::iota(order.begin(), order.end(), 0);
  shuffle(rows, seed, [&](Index a, Index b) { std::swap(order[a], order[b]); });
  return order;
}

Dataset split_dataset(Matrix<float> inputs, Matrix<float> targets, double share,
                      std::uint64_t seed) {
  shuffle(targets.rows(), seed, [&](Index a, Index b) {
    if (!inputs.empty()) std::ranges::swap_ranges(inputs.row(a), inputs.row(b));
    std::ranges::swap_ranges(targets.row(a), targets.row(b));
  });
  const auto held_out = Index(share * double(targets.rows()));
  return {std::move(inputs), std::move(targets), held_out};
}

Network absorb_scaling(const Network& network, const data::Standardisation& inputs,
                       const data::Standardisation& outputs) {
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
