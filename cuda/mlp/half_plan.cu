#include "cuda/mlp/half_plan.cuh"

#include <cmath>

namespace texelnet::cuda {
namespace {

/// Appends what a lane holds of the operand B of mma.m16n8k16: `weight(unit, slot)` for one of
/// eight units and four of sixteen slots.
template <class Weight>
void append_fragment(std::vector<__half>& packed, int first_unit, int step, int lane,
                     Weight weight) {
  for (const int k : {0, 1, 8, 9}) {
    packed.push_back(__float2half(weight(first_unit + lane / 4, 16 * step + lane % 4 * 2 + k)));
  }
}

float rounding_loss(float value) { return value - __half2float(__float2half(value)); }

}  // namespace

std::vector<Slot> slots_with_residuals(const mlp::Layer& layer) {
  std::vector<Slot> slots;
  std::vector<std::pair<double, int>> losses;  // what an input adds to the variance of a sum
  double variance = 0;
  for (int k = 0; k < layer.inputs(); ++k) {
    double squares = 0;
    for (Index unit = 0; unit < layer.units(); ++unit) {
      squares += std::pow(rounding_loss(layer.weights(unit, k)), 2);
    }
    slots.push_back({k});
    variance += losses.emplace_back(squares / layer.units(), k).first;
  }
  std::sort(losses.rbegin(), losses.rend());
  constexpr double harmless = 3e-3;  // as the deviation of a sum
  for (const auto& [loss, input] : losses) {
    if (variance < harmless * harmless && slots.size() % 16 == 0) break;
    slots.push_back({input, true});
    variance -= loss;
  }
  slots.resize(round_up(slots.size(), 16));
  return slots;
}

HalfNetwork::HalfNetwork(const Device& device, const mlp::Network& network, int width,
                         const std::vector<Slot>& order) {
  std::vector<Slot> in_order(width);
  for (int i = 0; i < width; ++i) in_order[i] = {i};

  for (const mlp::Layer& layer : network.layers()) {
    const bool head = &layer == &network.layers().back();
    const std::vector<Slot>& inputs = plan_.count == 0 ? order : in_order;
    const int steps = int(inputs.size() / 16), units = int(layer.units());
    const int padded_units = head ? round_up(units, 8) : width;
    const float scale = head ? 1 : half_prescale(layer.activation);
    const auto source = [&](int unit) { return head && units == 1 ? 0 : unit; };
    const auto weight = [&](int unit, int slot) {
      const auto [input, residual] = inputs[slot];
      if (source(unit) >= units || input < 0 || input >= layer.inputs()) return 0.0f;
      const float exact = scale * layer.weights(source(unit), input);
      return residual ? rounding_loss(exact) : exact;
    };

    std::vector<__half> packed;
    for (int i = 0; i < steps * padded_units * 4; ++i) {  // one fragment each
      if (head) {
        append_fragment(packed, i / 32 / steps * 8, i / 32 % steps, i % 32, weight);
      } else {
        const int pair = i / 64 % (width / 16);
        append_fragment(packed, 16 * pair + i % 2 * 8, i / (4 * width), i / 2 % 32, weight);
      }
    }
    std::vector<float> biases(padded_units);
    for (int unit = 0; unit < padded_units; ++unit) {
      if (source(unit) < units) biases[unit] = scale * layer.biases[source(unit)];
    }

    plan_.layers[plan_.count++] = {
        weights_.emplace_back(device, packed).data(),
        reinterpret_cast<const float2*>(biases_.emplace_back(device, biases).data()), steps, units,
        layer.activation};
  }
}

}  // namespace texelnet::cuda
