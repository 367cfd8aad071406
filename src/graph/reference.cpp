#include "graph/reference.h"

#include <numbers>

namespace texelnet::graph {
namespace {

using Plane = Image<double>;

double exact(Function function, double x, double y) {
  switch (function) {
    case Function::relu: return std::max(x, 0.0);
    case Function::abs: return std::abs(x);
    case Function::sigmoid: return (1 + std::tanh(x / 2)) / 2;
    case Function::tanh: return std::tanh(x);
    case Function::silu: return x * exact(Function::sigmoid, x, 0);
    case Function::hard_swish: return x * std::clamp(x + 3, 0.0, 6.0) / 6;
    case Function::gelu: return x * std::erfc(-x / std::numbers::sqrt2) / 2;
    case Function::gelu_tanh:
      return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
    case Function::erf: return std::erf(x);
    case Function::softplus: return x > 50 ? x : std::log1p(std::exp(x));
    case Function::sin: return std::sin(x);
    case Function::exp: return std::exp(x);
    case Function::log: return std::log(x);
    case Function::add: return x + y;
    case Function::subtract: return x - y;
    case Function::subtract_from: return y - x;
    case Function::multiply: return x * y;
    case Function::divide: return x / y;
    case Function::divide_into: return y / x;
    case Function::power: return std::pow(x, y);
    case Function::min: return std::min(x, y);
    case Function::max: return std::max(x, y);
    case Function::leaky_relu: return x < 0 ? y * x : x;
    case Function::elu: return x < 0 ? y * std::expm1(x) : x;
    case Function::fill_missing: return std::isnan(x) ? y : x;
  }
  return NAN;
}

template <class Value>
Plane generate(Index channels, Index width, Index height, const Value& value) {
  Plane plane(channels, width, height);
  for (Index i = 0; i < std::ssize(plane.values); ++i)
    plane.values[i] = value(i % channels, i / channels % width, i / channels / width);
  return plane;
}

class Evaluator {
 public:
  explicit Evaluator(ImageView<const float> input)
      : planes_{generate(input.channels, input.width, input.height, input)} {}

  void run(const Pass& pass) {
    const Plane input = concatenated(pass.inputs);
    const Index left = number(pass.x.start);
    const Index top = number(pass.y.start);
    Plane output = generate(
        pass.channels, number(pass.width), number(pass.height), [&](Index c, Index x, Index y) {
          return operate(pass, input.view(), c, left + x * pass.x.stride, top + y * pass.y.stride);
        });
    for (const Step& step : pass.steps) {
      const Plane operand = step.input ? resampled(*step.input) : Plane();
      output = generate(pass.channels, output.width, output.height, [&](Index c, Index x, Index y) {
        const double constant = step.constants.empty() ? 0 : step.constants[c];
        return exact(step.function, output.view()(c, x, y),
                     step.input ? operand.view()(c % operand.channels, x, y) : constant);
      });
    }
    planes_.push_back(std::move(output));
  }

  Plane output() const { return planes_.back(); }

 private:
  Index number(const Extent& extent) const {
    return extent.evaluate(planes_[0].width, planes_[0].height);
  }

  std::vector<double> positions(const Resampling& axis, Filter filter, Index cells) const {
    std::vector<double> all(number(axis.length));
    for (Index u = 0; u < std::ssize(all); ++u) {
      const double place =
          double(number(axis.scale) * u + number(axis.offset)) / double(number(axis.divisor));
      all[u] =
          std::clamp(filter == Filter::nearest ? std::floor(place) : place, 0.0, double(cells - 1));
    }
    return all;
  }

  Plane resampled(const Input& input) const {
    const ImageView<const double> from = planes_[input.plane].view();
    const std::vector<double> xs = positions(input.x, input.filter, from.width);
    const std::vector<double> ys = positions(input.y, input.filter, from.height);
    const auto blend = [](double place, const auto& at) {
      return std::lerp(at(Index(place)), at(Index(std::ceil(place))), place - std::floor(place));
    };
    return generate(from.channels, std::ssize(xs), std::ssize(ys), [&](Index c, Index x, Index y) {
      return blend(ys[y], [&](Index row) {
        return blend(xs[x], [&](Index column) { return from(c, column, row); });
      });
    });
  }

  Plane concatenated(const std::vector<Input>& inputs) const {
    Plane all = resampled(inputs[0]);
    for (std::size_t i = 1; i < inputs.size(); ++i) {
      const Plane next = resampled(inputs[i]);
      all = generate(
          all.channels + next.channels, all.width, all.height, [&](Index c, Index x, Index y) {
            return c < all.channels ? all.view()(c, x, y) : next.view()(c - all.channels, x, y);
          });
    }
    return all;
  }

  /// Calls `visit(tap, x, y)` for the taps of the window at (left, top) that read a cell.
  template <class Visit>
  static void for_each_tap(const Pass& pass, ImageView<const double> input, Index left, Index top,
                           const Visit& visit) {
    const auto inside = [&](Index u, Index length) {
      if (pass.border == Border::reflect) u = length - 1 - std::abs(length - 1 - std::abs(u));
      return pass.border == Border::zero ? u : std::clamp<Index>(u, 0, length - 1);
    };
    for (Index tap = 0; tap < Index{pass.x.taps} * pass.y.taps; ++tap) {
      const Index x = inside(left + tap % pass.x.taps * pass.x.dilation, input.width);
      const Index y = inside(top + tap / pass.x.taps * pass.y.dilation, input.height);
      if (x >= 0 && x < input.width && y >= 0 && y < input.height) visit(tap, x, y);
    }
  }

  static double log_softmax(ImageView<const double> input, Index c, Index x, Index y) {
    double top = -INFINITY;
    for (Index i = 0; i < input.channels; ++i) top = std::max(top, input(i, x, y));
    double sum = 0;
    for (Index i = 0; i < input.channels; ++i) sum += std::exp(input(i, x, y) - top);
    return input(c, x, y) - top - std::log(sum);
  }

  static double operate(const Pass& pass, ImageView<const double> input, Index c, Index x,
                        Index y) {
    const Index taps = Index{pass.x.taps} * pass.y.taps;
    const auto window = [&](const auto& visit) { for_each_tap(pass, input, x, y, visit); };
    double value = pass.biases.empty() ? 0 : pass.biases[c];
    Index count = 0;
    switch (pass.operation) {
      case Operation::convolution:
        window([&](Index tap, Index u, Index v) {
          for (Index i = 0; i < input.channels; ++i)
            value += pass.weights[(c * taps + tap) * input.channels + i] * input(i, u, v);
        });
        return value;
      case Operation::depthwise:
        window([&](Index tap, Index u, Index v) {
          value += pass.weights[c * taps + tap] * input(c, u, v);
        });
        return value;
      case Operation::max_pool:
        window([&](Index, Index u, Index v) {
          value = count++ == 0 ? input(c, u, v) : std::max(value, input(c, u, v));
        });
        return value;
      case Operation::mean_pool:
      case Operation::copy:
        window([&](Index, Index u, Index v) { value += input(c, u, v), ++count; });
        return value / double(std::max<Index>(count, 1));
      case Operation::reduce_mean:
        for (Index v = y; v < (pass.height == 1 ? input.height : y + 1); ++v) {
          for (Index u = x; u < (pass.width == 1 ? input.width : x + 1); ++u, ++count)
            value += input(c, u, v);
        }
        return value / double(count);
      case Operation::depth_to_space:
        return input((y % pass.block * pass.block + x % pass.block) * pass.channels + c,
                     x / pass.block, y / pass.block);
      case Operation::softmax: return std::exp(log_softmax(input, c, x, y));
      case Operation::log_softmax: return log_softmax(input, c, x, y);
    }
    return NAN;
  }

  std::vector<Plane> planes_;
};

}  // namespace

Image<double> run_reference(const Graph& graph, ImageView<const float> input) {
  Evaluator evaluator(input);
  for (const Pass& pass : graph.passes()) evaluator.run(pass);
  return evaluator.output();
}

}  // namespace texelnet::graph
