#include "mlp/reference.h"

#include <cmath>
#include <limits>
#include <numeric>

namespace texelnet::mlp::reference {
namespace {

using Vector = std::vector<double>;

void activate(Activation activation, Vector& values) {
  const double largest = std::ranges::max(values);
  for (double& value : values) {
    switch (activation) {
      case Activation::identity: break;
      case Activation::relu: value = std::max(value, 0.0); break;
      case Activation::sigmoid: value = 1 / (1 + std::exp(-value)); break;
      case Activation::tanh: value = std::tanh(value); break;
      case Activation::softmax: value = std::exp(value - largest); break;
    }
  }
  if (activation == Activation::softmax) {
    const double total = std::accumulate(values.begin(), values.end(), 0.0);
    for (double& value : values) value /= total;
  }
}

void forward(const Network& network, Vector x, double* outputs, double* scales) {
  for (const Layer& layer : network.layers()) {
    const bool last = &layer == &network.layers().back();
    const bool unbounded =
        layer.activation == Activation::identity || layer.activation == Activation::relu;
    Vector sums(layer.biases.begin(), layer.biases.end());
    for (Index unit = 0; unit < layer.units(); ++unit) {
      double magnitude = std::abs(sums[unit]);
      for (Index i = 0; i < layer.inputs(); ++i) {
        sums[unit] += layer.weights(unit, i) * x[i];
        magnitude += std::abs(layer.weights(unit, i) * x[i]);
      }
      if (last) scales[unit] = unbounded && magnitude > 0 ? magnitude : 1;
    }
    activate(layer.activation, sums);
    x = std::move(sums);
  }
  std::ranges::copy(x, outputs);
}

}  // namespace

Outputs run(const Network& network, MatrixView<const float> rows) {
  Outputs result{{rows.rows(), network.outputs()}, {rows.rows(), network.outputs()}};
#pragma omp parallel for
  for (Index row = 0; row < rows.rows(); ++row) {
    forward(network, Vector(rows.row(row).begin(), rows.row(row).end()), &result.values(row, 0),
            &result.scales(row, 0));
  }
  return result;
}

Outputs run(const ImageModel& model, GreyView page, const Rect& part) {
  Outputs result{{part.height, part.width}, {part.height, part.width}};
#pragma omp parallel for
  for (Index y = 0; y < part.height; ++y) {
    for (Index x = 0; x < part.width; ++x) {
      Vector window;
      window.reserve(model.taps().size());
      for (const Tap& tap : model.taps()) {
        window.push_back(page.clamped(part.y + y + tap.y, part.x + x + tap.x) / 128.0 - 1);
      }
      forward(model.network(), std::move(window), &result.values(y, x), &result.scales(y, x));
    }
  }
  return result;
}

double largest_error(MatrixView<const float> actual, const Outputs& expected) {
  double largest = 0;
  for (Index y = 0; y < expected.values.rows(); ++y) {
    for (Index x = 0; x < expected.values.columns(); ++x) {
      const double error = std::abs(actual(y, x) - expected.values(y, x)) / expected.scales(y, x);
      if (std::isnan(error)) return std::numeric_limits<double>::infinity();
      largest = std::max(largest, error);
    }
  }
  return largest;
}

Index wrong_pixels(GreyView mask, const Outputs& expected, float threshold, double margin) {
  Index wrong = 0;
  for (Index y = 0; y < expected.values.rows(); ++y) {
    for (Index x = 0; x < expected.values.columns(); ++x) {
      const double excess = (expected.values(y, x) - threshold) / expected.scales(y, x);
      const bool right = (mask(y, x) == text_tone && excess >= -margin) ||
                         (mask(y, x) == ground_tone && excess <= margin);
      if (!right) ++wrong;
    }
  }
  return wrong;
}

double loss(const Network& network, MatrixView<const float> rows, MatrixView<const float> targets) {
  const Matrix<double> outputs = run(network, rows).values;
  double total = 0;
  for (Index row = 0; row < rows.rows(); ++row) {
    for (Index unit = 0; unit < network.outputs(); ++unit) {
      const double y = outputs(row, unit);
      const double t = targets(row, unit);
      switch (network.layers().back().activation) {
        case Activation::softmax: total -= t * std::log(y); break;
        case Activation::sigmoid: total -= t * std::log(y) + (1 - t) * std::log(1 - y); break;
        default: total += (y - t) * (y - t) / 2;
      }
    }
  }
  return total / double(rows.rows());
}

}  // namespace texelnet::mlp::reference
