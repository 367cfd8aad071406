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

/// Every plane of a page, worked out cell by cell.
class Planes {
 public:
  Planes(const Preprocessing& preprocessing, GreyView page) : page_(page) {
    auto stage = preprocessing.stages.begin();
    while (planes_.size() < preprocessing.planes.size()) {
      const Plane& plane = preprocessing.planes[planes_.size()];
      const Stage* own = plane.operation == Operation::network ? &*stage++ : nullptr;
      const Index side = Index{1} << (plane.operation == Operation::contrast ? 40 : plane.level);
      std::vector made(
          own != nullptr ? own->network.outputs() : 1,
          Matrix<double>(divide_up(page.rows(), side), divide_up(page.columns(), side)));
#pragma omp parallel for
      for (Index y = 0; y < made[0].rows(); ++y) {
        Vector values(made.size());
        Vector scales(made.size());
        for (Index x = 0; x < made[0].columns(); ++x) {
          if (own != nullptr) {
            forward(own->network, window(own->taps, plane.level, x, y), values.data(),
                    scales.data());
          } else {
            values[0] = value(plane, x, y);
          }
          for (std::size_t i = 0; i < made.size(); ++i) made[i](y, x) = values[i];
        }
      }
      for (Matrix<double>& cells : made) planes_.emplace_back(std::move(cells), plane.level);
    }
  }

  Vector window(const std::vector<Tap>& taps, int level, Index x, Index y) const {
    Vector values;
    values.reserve(taps.size());
    for (const Tap& tap : taps) values.push_back(read(tap, level, x, y));
    return values;
  }

 private:
  double read(const Tap& tap, int level, Index x, Index y) const {
    if (tap.plane < 0) return 0;
    const auto& [cells, own_level] = planes_[tap.plane];
    const double scale = double(1 << level) / double(1 << own_level);
    if (scale >= 1) return cells.view().clamped(y * Index(scale) + tap.y, x * Index(scale) + tap.x);
    const double u = (double(x) + 0.5) * scale - 0.5 + tap.x;
    const double v = (double(y) + 0.5) * scale - 0.5 + tap.y;
    const auto at = [&, view = cells.view()](Index dx, Index dy) {
      return view.clamped(Index(std::floor(v)) + dy, Index(std::floor(u)) + dx);
    };
    return std::lerp(std::lerp(at(0, 0), at(1, 0), u - std::floor(u)),
                     std::lerp(at(0, 1), at(1, 1), u - std::floor(u)), v - std::floor(v));
  }

  double value(const Plane& plane, Index x, Index y) const {
    const auto source = [&](int i) { return read({plane.of.at(i)}, plane.level, x, y); };
    switch (plane.operation) {
      case Operation::grey: return page_(y, x) / 128.0 - 1;
      case Operation::contrast: return contrast();
      case Operation::sum: return source(0) + plane.weight * source(1);
      case Operation::quotient:
        return (source(0) - source(1)) / (std::abs(source(2)) + plane.weight);
      default: break;
    }
    Vector pool;
    const int end = (1 << (plane.level - planes_[plane.of[0]].second)) + plane.radius;
    for (int dy = -plane.radius; dy < end; ++dy) {
      for (int dx = -plane.radius; dx < end; ++dx) {
        pool.push_back(read({plane.of[0], dx, dy}, plane.level, x, y));
      }
    }
    if (plane.operation == Operation::least) return std::ranges::min(pool);
    if (plane.operation == Operation::greatest) return std::ranges::max(pool);
    return std::reduce(pool.begin(), pool.end()) / double(pool.size());
  }

  double contrast() const {
    double cubes = 0;
    double fourths = 0;
    for (Index top = 0; top < page_.rows(); top += 8) {
      for (Index left = 0; left < page_.columns(); left += 8) {
        Vector tones(64);
        for (Index i = 0; i < 64; ++i) tones[i] = page_.clamped(top + i / 8, left + i % 8);
        const auto [low, high] = std::ranges::minmax(tones);
        cubes += std::pow(high - low, 3);
        fourths += std::pow(high - low, 4);
      }
    }
    return cubes == 0 ? 0 : std::round(fourths / cubes) / 128;
  }

  GreyView page_;
  std::vector<std::pair<Matrix<double>, int>> planes_;  ///< each with its level
};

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
  const Planes planes(model.preprocessing(), page);
#pragma omp parallel for
  for (Index y = 0; y < part.height; ++y) {
    for (Index x = 0; x < part.width; ++x) {
      forward(model.network(), planes.window(model.taps(), 0, part.x + x, part.y + y),
              &result.values(y, x), &result.scales(y, x));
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
        case Activation::identity:
        case Activation::relu:
        case Activation::tanh: total += (y - t) * (y - t) / 2; break;
      }
    }
  }
  return total / double(rows.rows());
}

}  // namespace texelnet::mlp::reference
