#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/strings.h"
#include "graph/pass_algebra.h"
#include "io/model/onnx_operators.h"

/// Operators with weights or windows: dense layers, convolutions and pools.
namespace texelnet::io {
namespace {

using graph::Extent;
using graph::Operation;

/// The attributes of a window along one axis.
struct KernelAxis {
  int taps = 1, stride = 1, dilation = 1, before = 0, after = 0;

  int reach() const { return dilation * (taps - 1) + 1; }
};

/// Down, and then across. A window of one axis runs across.
using Kernel = std::array<KernelAxis, 2>;

Variable image_input(const OnnxCall& call) {
  return call.plain(0, call.rank(0) == 3 ? "ncw" : "nchw");
}

Kernel read_kernel(const OnnxCall& call, const std::vector<int>& taps) {
  const std::size_t count = taps.size();
  const std::vector<int> strides = call.node.integers("strides", count, 1);
  const std::vector<int> dilations = call.node.integers("dilations", count, 1);
  const std::vector<int> pads = call.node.integers("pads", 2 * count, 0);
  Kernel kernel;
  for (std::size_t i = 0; i < count; ++i) {
    const auto [least, most] = std::minmax({taps[i], strides[i], dilations[i]});
    if (least < 1 || most > graph::Graph::max_taps) throw UnsupportedForm("with such a window");
    kernel.at(2 - count + i) = {taps[i], strides[i], dilations[i], pads[i], pads[count + i]};
  }
  return kernel;
}

std::string auto_pad(const OnnxCall& call) {
  std::string mode = call.node.text("auto_pad", "");
  if (mode == "NOTSET") mode = "";
  if (!mode.empty() && mode != "VALID" && mode != "SAME_UPPER" && mode != "SAME_LOWER")
    throw UnsupportedForm("with the padding " + excerpt(mode));
  return mode;
}

/// Sets the windows and the size of a pass, which has the size of its input so far.
void place_windows(const OnnxCall& call, const Kernel& kernel, graph::Pass& pass) {
  const std::string mode = auto_pad(call);
  for (const auto& [axis, window, cells] : {std::tuple{kernel[0], &pass.y, &pass.height},
                                            std::tuple{kernel[1], &pass.x, &pass.width}}) {
    const Extent length = *cells;
    const int before = mode.empty() ? axis.before : 0;
    const int after = mode.empty() ? axis.after : 0;
    *window = {axis.taps, axis.stride, axis.dilation, double(-before)};
    const Extent moves = (length + (before + after - axis.reach())) / axis.stride;
    const Extent last_inside = ((length + (before - 1)) / axis.stride).floor();
    if (mode.starts_with("SAME")) {
      *cells = last_inside + 1;
      const Extent half = maximum(last_inside * axis.stride + axis.reach() - length, 0) / 2;
      window->start = (mode == "SAME_UPPER" ? half.floor() : half.ceil()) * -1;
    } else if (call.node.integer("ceil_mode", 0) != 0) {
      *cells = minimum(moves.ceil(), last_inside) + 1;
    } else {
      *cells = moves.floor() + 1;
    }
  }
}

/// The weights of Conv or ConvTranspose, with an axis down that may be 1.
struct Filters {
  explicit Filters(const OnnxCall& call)
      : values(call.numbers(1)),
        shape(call.constant(1).shape),
        groups(call.node.integer("group", 1)) {
    if (std::ssize(shape) != call.rank(0)) throw Error("its weights have the wrong number of axes");
    std::vector<int> taps;
    for (std::size_t i = 2; i < shape.size(); ++i) taps.push_back(small_integer(double(shape[i])));
    kernel = read_kernel(call, taps);
    if (groups < 1 || shape[0] % groups != 0) throw Error("its groups do not fit its weights");
  }

  Index taps() const { return Index{kernel[0].taps} * kernel[1].taps; }

  /// Calls `visit(first index, second index over all groups, tap down, tap across, weight)`.
  template <class Visit>
  void for_each(const Visit& visit) const {
    auto value = values.begin();
    for (Index first = 0; first < shape[0]; ++first) {
      const Index group_start = first / (shape[0] / groups) * shape[1];
      for (Index second = group_start; second < group_start + shape[1]; ++second) {
        for (int y = 0; y < kernel[0].taps; ++y) {
          for (int x = 0; x < kernel[1].taps; ++x) visit(first, second, y, x, float(*value++));
        }
      }
    }
  }

  const std::vector<double>& values;
  const std::vector<Index>& shape;
  int groups;
  Kernel kernel;
};

void require_depth(const OnnxCall& call, int plane, Index depth) {
  const int channels = call.passes.graph().channels(plane);
  if (channels != depth)
    throw Error(fmt::format("weights for {} inputs meet {} values", depth, channels));
}

/// The biases repeat if the pass has a multiple of `channels`.
void set_biases(const OnnxCall& call, Index channels, graph::Pass& pass) {
  pass.biases.assign(pass.channels, 0);
  if (!call.has_input(2)) return;
  const std::vector<double>& biases = call.numbers(2);
  if (std::ssize(biases) != channels) throw Error("its biases do not fit its weights");
  for (int c = 0; c < pass.channels; ++c) pass.biases[c] = float(biases[c % channels]);
}

/// Groups that are neither one nor one for each channel become a dense filter, with zeros.
void lower_conv(const OnnxCall& call) {
  const Variable from = image_input(call);
  const Filters filters(call);
  const Index depth = filters.shape[1] * filters.groups;
  const int across = filters.kernel[1].taps;
  require_depth(call, from.plane, depth);
  graph::Pass pass = call.passes.pass_over(from.plane, Operation::depthwise);
  if (filters.groups > 1 && filters.groups == depth && filters.shape[0] == depth) {
    pass.weights.assign(filters.values.begin(), filters.values.end());
  } else {
    pass =
        call.passes.convolution(from.plane, filters.shape[0], {across}, {filters.kernel[0].taps});
    filters.for_each([&](Index output, Index input, Index y, int x, float weight) {
      pass.weights[(output * filters.taps() + y * across + x) * depth + input] = weight;
    });
  }
  set_biases(call, filters.shape[0], pass);
  place_windows(call, filters.kernel, pass);
  call.give(call.passes.with_plane(from, call.passes.add(std::move(pass))));
}

int floor_quotient(int a, int b) { return int(std::floor(double(a) / b)); }

/// A transposed convolution along one axis, as an ordinary one that gives `stride` phases for each
/// cell. The phases are spread out, and `shift` cells are then cut from the front.
struct Phases {
  Phases(const KernelAxis& given, const Extent& input, int extra) : axis(given) {
    length = (input - 1) * axis.stride + (axis.reach() + extra - axis.before - axis.after);
    // The shift that starts the kernel at the first phase needs the fewest taps, but also a cut.
    const graph::Window direct = window();
    shift = axis.before - floor_quotient(axis.before, axis.stride) * axis.stride;
    if (window().taps >= direct.taps) shift = 0;
  }

  /// Where a tap of the kernel lands, from the first phase of its input's cell.
  int place(int tap) const { return tap * axis.dilation - axis.before + shift; }
  int cell(int tap) const { return floor_quotient(place(tap), axis.stride); }
  int phase(int tap) const { return place(tap) - cell(tap) * axis.stride; }
  int window_tap(int tap) const { return cell(axis.taps - 1) - cell(tap); }
  graph::Window window() const { return {window_tap(0) + 1, 1, 1, double(-cell(axis.taps - 1))}; }
  Extent cells() const { return ((length + shift) / axis.stride).ceil(); }

  KernelAxis axis;
  int shift = 0;
  Extent length;  ///< of the output
};

/// `number` is 0 down and 1 across.
Phases transposed_axis(const OnnxCall& call, KernelAxis axis, int number, const Extent& input) {
  const int count = call.rank(0) - 2;
  const int own = number + count - 2;
  if (own < 0) return {axis, input, 0};
  const int extra = call.node.integers("output_padding", count, 0)[own];
  const std::vector<double> sizes = call.node.reals("output_shape", {});
  const std::string mode = auto_pad(call);
  if (mode == "VALID") axis.before = axis.after = 0;
  if (std::ssize(sizes) >= count || mode.starts_with("SAME")) {
    const Extent full = (input - 1) * axis.stride + (axis.reach() + extra);
    const int total = std::ssize(sizes) >= count
                          ? call.passes.fixed(full - sizes.end()[own - count])
                          : std::max(axis.reach() + extra - axis.stride, 0);
    axis.before = std::max(mode == "SAME_UPPER" ? total / 2 : total - total / 2, 0);
    axis.after = total - axis.before;
  }
  return {axis, input, extra};
}

void lower_conv_transpose(const OnnxCall& call) {
  PassWriter& passes = call.passes;
  const Variable from = image_input(call);
  const Filters filters(call);
  const Index depth = filters.shape[0];
  const Index channels = filters.shape[1] * filters.groups;
  require_depth(call, from.plane, depth);
  const Phases down = transposed_axis(call, filters.kernel[0], 0, passes.length(from.plane, 'h'));
  const Phases across = transposed_axis(call, filters.kernel[1], 1, passes.length(from.plane, 'w'));
  graph::Pass pass = passes.convolution(
      from.plane, channels * down.axis.stride * across.axis.stride, across.window(), down.window());
  pass.width = across.cells();
  pass.height = down.cells();
  filters.for_each([&](Index input, Index output, int y, int x, float weight) {
    const Index c =
        (Index{down.phase(y)} * across.axis.stride + across.phase(x)) * channels + output;
    const Index row = c * pass.y.taps + down.window_tap(y);
    pass.weights[(row * pass.x.taps + across.window_tap(x)) * depth + input] = weight;
  });
  set_biases(call, channels, pass);
  const int spread =
      passes.spread(passes.add(std::move(pass)), across.axis.stride, down.axis.stride);
  const graph::Input cut{spread, {across.length, 1, across.shift}, {down.length, 1, down.shift}};
  call.give(passes.with_plane(from, passes.resample(cut)));
}

void lower_pool(const OnnxCall& call) {
  PassWriter& passes = call.passes;
  const Variable from = image_input(call);
  const Kernel kernel = read_kernel(call, call.node.integers("kernel_shape", from.rank() - 2, 0));
  const bool is_mean = call.node.op == "AveragePool";
  graph::Pass pass =
      passes.pass_over(from.plane, is_mean ? Operation::mean_pool : Operation::max_pool);
  place_windows(call, kernel, pass);
  if (is_mean && call.node.integer("count_include_pad", 0) != 0 && !stays_inside(pass)) {
    if (call.node.integer("ceil_mode", 0) == 0 || !auto_pad(call).empty()) {
      const Index taps = Index{pass.x.taps} * pass.y.taps;
      if (taps * pass.channels > 1 << 24) throw UnsupportedForm("with such a window");
      pass.operation = Operation::depthwise;
      pass.weights.assign(taps * pass.channels, 1 / float(taps));
      pass.biases.assign(pass.channels, 0);
    } else {  // The padding counts, but what a last window covers beyond it does not.
      graph::Pass pad = passes.pass_over(from.plane);
      pad.height = pad.height + (kernel[0].before + kernel[0].after);
      pad.width = pad.width + (kernel[1].before + kernel[1].after);
      std::swap(pad.x.start, pass.x.start);
      std::swap(pad.y.start, pass.y.start);
      pass.inputs = {passes.graph().whole(passes.add(std::move(pad)))};
    }
  }
  call.give(passes.with_plane(from, passes.add(std::move(pass))));
}

/// The mean over the axes that have these roles.
int mean_over(PassWriter& passes, int plane, std::string_view roles) {
  const auto has = [&](char role) { return roles.find(role) != std::string::npos; };
  if (has('n')) throw UnsupportedForm("across rows");
  if (has('h') || has('w')) {
    graph::Pass pass = passes.pass_over(plane, Operation::reduce_mean);
    if (has('h')) pass.height = 1;
    if (has('w')) pass.width = 1;
    plane = passes.add(std::move(pass));
  }
  if (!has('c')) return plane;
  graph::Pass pass = passes.convolution(plane, 1);
  std::ranges::fill(pass.weights, 1 / float(pass.weights.size()));
  return passes.add(std::move(pass));
}

void lower_global_average_pool(const OnnxCall& call) {
  const Variable from = image_input(call);
  call.give(call.passes.with_plane(from, mean_over(call.passes, from.plane, from.roles.substr(2))));
}

void lower_reduce_mean(const OnnxCall& call) {
  std::vector<int> axes = call.axes(1, call.rank(0));
  if (axes.empty()) {
    if (call.node.integer("noop_with_empty_axes", 0) != 0) return call.give(call.value(0));
    for (int axis = 0; axis < call.rank(0); ++axis) axes.push_back(axis);
  }
  // An axis may hold all of an image's cells, so the digits tell what to reduce, not the roles.
  const auto is_digit_of_part = [&](const Digit& digit) {
    const int channels = call.passes.graph().channels(call.variable(0).plane);
    return digit.stride != 1 || digit.size != (digit.source == 'c' ? channels : 0);
  };
  const auto has_parts = [&](int axis) {
    return std::ranges::any_of(call.variable(0).axes[axis], is_digit_of_part);
  };
  Variable result = std::ranges::any_of(axes, has_parts) ? call.plain(0) : call.variable(0);
  // A batch of images is run one by one, so a mean over all of a tensor is that of one image.
  const bool is_image = result.rank() > 2;
  std::string roles;
  std::ranges::sort(axes, std::greater());
  for (const int axis : axes) {
    if (axis == 0 && result.axes[0].empty() && !is_image) roles += 'n';
    for (const Digit& digit : std::exchange(result.axes[axis], {})) roles += digit.source;
    if (call.node.integer("keepdims", 1) != 0) continue;
    result.axes.erase(result.axes.begin() + axis);
    if (!result.roles.empty()) result.roles.erase(axis, 1);
  }
  result.plane = mean_over(call.passes, result.plane, roles);
  call.give(std::move(result));
}

/// Gemm and MatMul.
void lower_product(const OnnxCall& call) {
  if (call.is_constant(0) || call.node.integer("transA", 0) != 0)
    throw UnsupportedForm("with rows as columns");
  const std::vector<double>& weights = call.numbers(1);
  if (call.rank(1) != 2) throw UnsupportedForm("with weights that are no matrix");
  const int last = axis_number(-1, call.rank(0));
  const Variable from =
      last == 1 ? call.plain(0, "nc") : call.passes.plain_along(call.plain(0), last);
  if (from.roles[last] != 'c') throw UnsupportedForm("across an image");
  const bool by_rows = call.node.integer("transB", 0) != 0;
  const Index depth = call.constant(1).shape[by_rows ? 1 : 0];
  const Index units = call.constant(1).shape[by_rows ? 0 : 1];
  require_depth(call, from.plane, depth);
  graph::Pass pass = call.passes.convolution(from.plane, units);
  for (Index i = 0; i < units * depth; ++i)
    pass.weights[i] = float(weights[by_rows ? i : i % depth * units + i / depth]);

  Scaling scaling{{call.node.real("alpha", 1)}, {0}};
  if (call.has_input(2)) {
    scaling.offsets = call.numbers(2);
    if (call.rank(2) > 0 && call.constant(2).shape.back() != std::ssize(scaling.offsets))
      throw UnsupportedForm("with a constant that differs from row to row");
    for (double& bias : scaling.offsets) bias *= call.node.real("beta", 1);
  }
  const int plane = call.passes.scale(call.passes.add(std::move(pass)), std::move(scaling));
  call.give(call.passes.with_plane(from, plane));
}

}  // namespace

OnnxOperators convolution_operators() {
  return {{"AveragePool", lower_pool},
          {"Conv", lower_conv},
          {"ConvTranspose", lower_conv_transpose},
          {"Gemm", lower_product},
          {"GlobalAveragePool", lower_global_average_pool},
          {"MatMul", lower_product},
          {"MaxPool", lower_pool},
          {"ReduceMean", lower_reduce_mean}};
}

}  // namespace texelnet::io
