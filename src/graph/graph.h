#pragma once

#include <optional>
#include <vector>

#include "graph/extent.h"
#include "graph/function.h"

/// A network as a graph of passes. A plane is an image of floats with any number of channels. Plane
/// 0 is the input, pass i writes plane i + 1, and the last plane is the output.
namespace texelnet::graph {

enum class Filter { nearest, linear };

/// How one axis of a plane is resampled to `length` cells. Cell u lies at the plane's position
/// (scale · u + offset) / divisor, clamped to the plane. The nearest filter rounds that down, and
/// the linear one blends the two cells around it. A scale of 0 broadcasts one cell.
struct Resampling {
  Extent length;
  Extent scale = 1, offset = 0, divisor = 1;
  bool operator==(const Resampling&) const = default;
};

/// A plane as a pass sees it.
struct Input {
  int plane = 0;
  Resampling x, y;
  Filter filter = Filter::nearest;
  bool operator==(const Input&) const = default;
};

/// Along one axis, tap k of output cell i reads the inputs' cell `start + stride · i + dilation ·
/// k`.
struct Window {
  int taps = 1, stride = 1, dilation = 1;
  Extent start = 0;
  bool operator==(const Window&) const = default;
};

/// What a tap reads outside its input: zero, the nearest cell, or the cell mirrored about the
/// outermost one.
enum class Border { zero, edge, reflect };

enum class Operation {
  /// The inputs' channels are concatenated. Weights are in the order output channel, tap down, tap
  /// across, input channel. A dense layer is a convolution with one tap.
  convolution,
  /// One filter for each channel. Weights are in the order channel, tap down, tap across.
  depthwise,
  max_pool,   ///< taps on a zero border are left out; with none left, both pools give 0
  mean_pool,  ///< taps on a zero border are left out, and are not counted
  copy,       ///< of a single tap; it pads, crops, resizes, or only carries the steps
  /// The mean over the whole of each axis along which the output has the constant size 1. It has
  /// no steps, so that the means of tiles can be combined.
  reduce_mean,
  /// With b = `block`, channel c of cell (x, y) is the input's channel ((y % b) · b + x % b) ·
  /// channels + c at (x / b, y / b).
  depth_to_space,
  softmax,      ///< over the channels
  log_softmax,  ///< over the channels
};

/// An element-wise function that follows a pass's operation: an activation, a scale or a skip. If
/// the function takes an operand, the step has either constants or an input.
struct Step {
  Function function = Function::relu;
  std::vector<float> constants;  ///< one for each channel
  std::optional<Input> input;    ///< of the pass's size, with its channels or with one for all
  bool operator==(const Step&) const = default;
};

struct Pass {
  Operation operation = Operation::convolution;
  int channels = 0;
  Extent width, height;
  std::vector<Input> inputs;  ///< only a convolution has several, and they have one size
  Window x, y;                ///< the operations from `reduce_mean` on leave these as they are
  Border border = Border::zero;
  int block = 1;                       ///< of `depth_to_space`
  std::vector<float> weights, biases;  ///< of `convolution` and `depthwise`
  std::vector<Step> steps;

  /// The inputs, and then those of the steps, in order.
  std::vector<const Input*> reads() const;

  bool operator==(const Pass&) const = default;
};

std::string_view name(Operation operation);

/// One or more passes that fit together and hold finite weights.
class Graph {
 public:
  static constexpr int max_channels = 65'536, max_taps = 1024;

  /// A graph to add passes to. It can be run once it has one.
  explicit Graph(int input_channels);

  /// Returns the plane that the pass writes. Throws if the pass does not fit.
  int add(Pass pass);

  const std::vector<Pass>& passes() const { return passes_; }
  int output() const { return int(passes_.size()); }

  int channels(int plane) const { return plane == 0 ? inputs_ : passes_[plane - 1].channels; }
  Extent width(int plane) const { return plane == 0 ? Extent::width() : passes_[plane - 1].width; }
  Extent height(int plane) const {
    return plane == 0 ? Extent::height() : passes_[plane - 1].height;
  }

  /// A plane, read as it is.
  Input whole(int plane) const { return {plane, {width(plane)}, {height(plane)}}; }

  /// The channels of all of a pass's inputs together.
  int input_channels(const Pass& pass) const;

  bool operator==(const Graph&) const = default;

 private:
  int inputs_;
  std::vector<Pass> passes_;
};

}  // namespace texelnet::graph
