#include "io/model/onnx_inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace texelnet::io {
namespace {

/// What the operators say about the input.
struct InputHints {
  bool has_products = false;
  int image_axes = 0;  ///< of the first operator that works on images
  Index depth = 0;     ///< how many channels the first weights take
};

InputHints input_hints(OnnxFile& file, const std::vector<const OnnxNode*>& nodes) {
  static const std::set<std::string> for_images{
      "AveragePool", "Conv",   "ConvTranspose", "DepthToSpace", "GlobalAveragePool",
      "MaxPool",     "Resize", "SpaceToDepth",  "Upsample"};
  InputHints hints;
  std::map<std::string, std::string> transposed;
  for (const OnnxNode* node : nodes) {
    if (node->op == "Transpose" && !node->inputs.empty())
      transposed[node->outputs[0]] = node->inputs[0];
    const bool is_product = node->op == "Gemm" || node->op == "MatMul";
    const bool has_weights =
        (is_product || node->op.starts_with("Conv")) && node->inputs.size() > 1;
    const bool is_turned = has_weights && transposed.contains(node->inputs[1]);
    const OnnxConstant* weights =
        has_weights ? file.constant(is_turned ? transposed[node->inputs[1]] : node->inputs[1])
                    : nullptr;
    const std::size_t rank = weights != nullptr ? weights->shape.size() : 0;
    hints.has_products |= is_product;
    if (hints.image_axes == 0 && for_images.contains(node->op))
      hints.image_axes = rank == 3 || node->reals("kernel_shape", {}).size() == 1 ? 1 : 2;
    if (hints.depth > 0 || rank < 2) continue;
    const bool by_rows = node->op == "Conv" || (node->integer("transB", 0) != 0) != is_turned;
    hints.depth =
        weights->shape[by_rows ? 1 : 0] * (node->op == "Conv" ? node->integer("group", 1) : 1);
  }
  return hints;
}

/// `depth` is the number of channels to assume if the file does not give it.
std::optional<InputReading> make_reading(const std::string& roles, bool is_rows,
                                         std::vector<Index> shape, Index depth) {
  shape.resize(roles.size());
  InputReading reading{roles, is_rows};
  double known = 1;
  for (std::size_t axis = 0; axis < roles.size(); ++axis) {
    if (roles[axis] == 'c') known *= double(std::max<Index>(shape[axis], 1));
    if (roles[axis] == 'w') reading.width = shape[axis];
    if (roles[axis] == 'h') reading.height = shape[axis];
  }
  for (std::size_t axis = 0; axis < roles.size(); ++axis) {
    if (roles[axis] != 'c' || shape[axis] > 0) continue;
    shape[axis] = Index(double(depth) / known);
    known *= double(shape[axis]);
    if (shape[axis] < 1) return {};
  }
  if (known > graph::Graph::max_channels) return {};
  reading.channels = int(known);
  reading.shape = std::move(shape);
  return reading;
}

std::vector<std::string> image_roles(std::size_t rank, int image_axes) {
  if (image_axes == 1) return {"ncw", "nwc"};
  if (rank == 2) return {"hw"};
  if (rank == 3) return {"nhw", "chw", "hwc"};
  return {"nchw", "nhwc"};
}

/// skl2onnx makes each column of a data frame an input of its own.
InputReading columns_reading(const OnnxFile& file) {
  InputReading reading{"nc", true, {}, 0};
  for (const OnnxInput& input : file.inputs) {
    if (input.shape.size() != 2 || input.shape[1] == 0 ||
        reading.channels > graph::Graph::max_channels) {
      throw Error(fmt::format("a network must have one input, or columns of a table, not {} inputs",
                              file.inputs.size()));
    }
    reading.channels += int(input.shape[1]);
    reading.columns.push_back(input.name);
  }
  reading.shape = {file.inputs[0].shape[0], reading.channels};
  if (std::ssize(reading.columns) != reading.channels) reading.columns.clear();
  return reading;
}

}  // namespace

std::vector<InputReading> input_readings(OnnxFile& file,
                                         const std::vector<const OnnxNode*>& nodes) {
  if (file.inputs.empty()) throw Error("the network has no input");
  if (file.inputs.size() > 1) return {columns_reading(file)};
  const std::vector<Index>& shape = file.inputs[0].shape;
  const InputHints hints = input_hints(file, nodes);
  std::vector<InputReading> readings;
  const auto consider = [&](const std::string& roles, bool is_rows, Index depth) {
    if (!shape.empty() && shape.size() != roles.size()) return;
    if (auto reading = make_reading(roles, is_rows, shape, depth)) readings.push_back(*reading);
  };
  if (hints.image_axes == 0 && (hints.has_products || shape.size() <= 2)) {
    const std::size_t rank = shape.empty() ? 2 : shape.size();
    if (rank > 2) consider('n' + std::string(rank - 1, 'c'), true, hints.depth);
    consider(std::string(rank - 1, 'n') + 'c', true, hints.depth);
    if (rank <= 2) return readings;
  }
  const Index first_image = std::ssize(readings);
  for (const std::string& roles : image_roles(shape.size(), hints.image_axes))
    consider(roles, false, 0);
  // Of two axes that could be the channels, the shorter one usually is.
  std::stable_sort(readings.begin() + first_image, readings.end(),
                   [](const auto& a, const auto& b) {
                     const auto items = [](const InputReading& own) {
                       return own.roles[0] == 'n' ? own.shape[0] : 1;
                     };
                     return a.channels * std::max<Index>(items(a), 1) <
                            b.channels * std::max<Index>(items(b), 1);
                   });
  for (const std::string& roles : image_roles(shape.size(), hints.image_axes)) {
    const std::size_t axis = roles.find('c');
    if (axis == std::string::npos || (axis < shape.size() && shape[axis] > 0)) continue;
    for (const Index depth : {hints.depth, Index{3}, Index{1}}) consider(roles, false, depth);
  }
  return readings;
}

OnnxValues input_values(const OnnxFile& file, const InputReading& reading, PassWriter& passes) {
  Variable all{0, std::vector<std::vector<Digit>>(reading.roles.size())};
  Index stride = 1;
  for (int axis = all.rank() - 1; axis >= 0; --axis) {
    const char role = reading.roles[axis];
    const Index length = reading.shape[axis];
    if (role == 'h' || role == 'w') {
      if (length != 1) all.axes[axis] = {{role}};
    } else if (length > 1) {
      all.axes[axis] = {{role, role == 'c' ? stride : 1, length}};
      if (role == 'c') stride *= length;
    }
  }
  if (std::ranges::count(reading.roles, 'c') <= 1) all.roles = reading.roles;
  if (file.inputs.size() == 1) return {{file.inputs[0].name, all}};
  OnnxValues values;
  for (int next = 0; const OnnxInput& input : file.inputs) {
    std::vector<PlaneChannel> columns(input.shape[1]);
    for (PlaneChannel& column : columns) column = {0, next++};
    values[input.name] = passes.with_plane(all, passes.select(std::move(columns)));
  }
  return values;
}

}  // namespace texelnet::io
