#include "io/model/onnx_constants.h"

#include <fmt/core.h>

#include <fstream>

#include "core/error.h"
#include "core/matrix.h"
#include "core/strings.h"
#include "io/file/numbers.h"

namespace texelnet::io {
namespace {

using Proto = onnx::TensorProto;

constexpr std::array onnx_types{number_type<float>("FLOAT"), number_type<double>("DOUBLE"),
                                number_type<Half>("FLOAT16"), number_type<std::int32_t>("INT32"),
                                number_type<std::int64_t>("INT64")};

/// Values that are stored as a list rather than as bytes.
std::vector<float> listed_values(const Proto& proto) {
  std::vector<float> values(proto.float_data().begin(), proto.float_data().end());
  values.insert(values.end(), proto.double_data().begin(), proto.double_data().end());
  values.insert(values.end(), proto.int64_data().begin(), proto.int64_data().end());
  for (const std::int32_t value : proto.int32_data()) {
    values.push_back(proto.data_type() == Proto::FLOAT16 ? float(Half{std::uint16_t(value)})
                                                         : float(value));
  }
  return values;
}

}  // namespace

const onnx::AttributeProto* attribute(const onnx::NodeProto& node, std::string_view name) {
  for (const onnx::AttributeProto& candidate : node.attribute()) {
    if (candidate.name() == name) return &candidate;
  }
  return nullptr;
}

OnnxConstants::OnnxConstants(const onnx::GraphProto& graph, Path folder)
    : folder_(std::move(folder)) {
  for (const Proto& proto : graph.initializer()) stored_[proto.name()] = {&proto};
  for (const onnx::NodeProto& node : graph.node()) {
    if (node.output_size() != 1) continue;
    const bool of_constant = node.input_size() == 1 && has(node.input(0));
    if (node.op_type() == "Constant" && attribute(node, "value") != nullptr) {
      stored_[node.output(0)] = {&attribute(node, "value")->t()};
    } else if (of_constant && (node.op_type() == "Identity" || node.op_type() == "Transpose")) {
      const onnx::AttributeProto* order = attribute(node, "perm");
      Stored copy = find(node.input(0));
      const bool swaps = order == nullptr || (order->ints_size() > 0 && order->ints(0) != 0);
      if (node.op_type() == "Transpose" && swaps) copy.transposed = !copy.transposed;
      stored_[node.output(0)] = copy;
    }
  }
}

const OnnxConstants::Stored& OnnxConstants::find(const std::string& name) const {
  if (!has(name))
    throw Error(fmt::format("{} is not a constant, so this is no plain MLP", excerpt(name)));
  return stored_.at(name);
}

Tensor OnnxConstants::tensor(const std::string& name) const {
  const Proto& proto = *find(name).proto;
  const std::string type_name =
      Proto::DataType_IsValid(proto.data_type()) ? Proto::DataType_Name(proto.data_type()) : "";
  const auto* type = std::ranges::find(onnx_types, type_name, &NumberType::name);
  if (type == onnx_types.end())
    throw Error(fmt::format("the tensor {} has the unsupported type {}", excerpt(name), type_name));

  Tensor tensor{{proto.dims().begin(), proto.dims().end()}, listed_values(proto)};
  if (tensor.values.empty()) {
    const std::string bytes =
        proto.data_location() == Proto::EXTERNAL ? external_bytes(proto) : proto.raw_data();
    tensor.values.resize(bytes.size() / type->bytes);
    type->to_floats(bytes.data(), tensor.values);
  }
  if (tensor.values.empty() ||
      array_bytes(tensor.shape, *type) != std::ssize(tensor.values) * type->bytes) {
    throw Error(fmt::format("the tensor {} is empty or cut off", excerpt(name)));
  }
  if (find(name).transposed && tensor.shape.size() == 2) {
    const Matrix<float> turned = transposed(tensor.matrix());
    tensor = {{turned.rows(), turned.columns()}, {turned.values().begin(), turned.values().end()}};
  }
  return tensor;
}

std::vector<std::string> OnnxConstants::labels(const std::string& name) const {
  const Proto& proto = *find(name).proto;
  std::vector<std::string> words(proto.string_data().begin(), proto.string_data().end());
  if (proto.data_type() == Proto::STRING) return words;
  for (const float value : tensor(name).values) words.push_back(fmt::format("{}", value));
  return words;
}

std::string OnnxConstants::external_bytes(const Proto& proto) const {
  std::map<std::string, std::string> where;
  for (const auto& entry : proto.external_data()) where[entry.key()] = entry.value();
  const Path location = Path(where["location"]).lexically_normal();
  if (location.empty() || location.is_absolute() || *location.begin() == "..") {
    throw Error(fmt::format("the external tensor {} lies outside the model's folder",
                            excerpt(proto.name())));
  }
  const Path path = folder_ / location;
  if (!is_regular_file(path))
    throw FileError(path, "the model's weights belong in this file, which is missing");

  const std::uintmax_t size = file_size(path);
  const std::uintmax_t offset =
      std::min<std::uintmax_t>(std::strtoull(where["offset"].c_str(), nullptr, 10), size);
  const std::uintmax_t length =
      where.contains("length") ? std::strtoull(where["length"].c_str(), nullptr, 10) : size;
  std::string bytes(std::min(length, size - offset), '\0');
  if (!std::ifstream(path, std::ios::binary)
           .seekg(std::streamoff(offset))
           .read(bytes.data(), std::ssize(bytes))) {
    throw FileError(path, "cannot be read");
  }
  return bytes;
}

}  // namespace texelnet::io
