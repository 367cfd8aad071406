#include "io/model/onnx_file.h"

#include <fmt/core.h>
#include <onnx/onnx_pb.h>

#include <fstream>

#include "core/error.h"
#include "core/strings.h"
#include "io/file/numbers.h"

namespace texelnet::io {
namespace {

using Proto = onnx::TensorProto;

constexpr std::array onnx_types{
    number_type<float>("FLOAT"),        number_type<double>("DOUBLE"),
    number_type<Half>("FLOAT16"),       number_type<BrainFloat>("BFLOAT16"),
    number_type<std::int32_t>("INT32"), number_type<std::int64_t>("INT64"),
    number_type<std::int8_t>("INT8"),   number_type<std::uint8_t>("UINT8"),
    number_type<std::uint8_t>("BOOL")};

/// Values that are stored as a list rather than as bytes.
std::vector<double> listed_values(const Proto& proto) {
  std::vector<double> values(proto.float_data().begin(), proto.float_data().end());
  values.insert(values.end(), proto.double_data().begin(), proto.double_data().end());
  values.insert(values.end(), proto.int64_data().begin(), proto.int64_data().end());
  for (const std::int32_t value : proto.int32_data()) {
    const auto bits = std::uint16_t(value);
    values.push_back(proto.data_type() == Proto::FLOAT16    ? float(Half{bits})
                     : proto.data_type() == Proto::BFLOAT16 ? float(BrainFloat{bits})
                                                            : double(value));
  }
  return values;
}

std::vector<double> attribute_numbers(const onnx::AttributeProto& proto) {
  if (proto.has_f() || proto.type() == onnx::AttributeProto::FLOAT) return {proto.f()};
  if (proto.has_i() || proto.type() == onnx::AttributeProto::INT) return {double(proto.i())};
  std::vector<double> numbers(proto.floats().begin(), proto.floats().end());
  numbers.insert(numbers.end(), proto.ints().begin(), proto.ints().end());
  return numbers;
}

}  // namespace

graph::Extent OnnxConstant::at(Index i) const {
  const auto found = extents.find(i);
  return found == extents.end() ? graph::Extent(numbers[i]) : found->second;
}

void OnnxConstant::append(const graph::Extent& value) {
  if (!value.constant()) extents[size()] = value;
  numbers.push_back(value.constant().value_or(0));
}

void OnnxConstant::append(const OnnxConstant& from, Index i) {
  if (from.extents.contains(i)) return append(from.at(i));
  numbers.push_back(from.numbers[i]);
}

OnnxConstant onnx_list(std::vector<double> numbers, bool is_whole) {
  return {{std::ssize(numbers)}, is_whole, std::move(numbers)};
}

int small_integer(double number) {
  if (number != std::floor(number) || std::abs(number) > 1 << 24)
    throw Error(fmt::format("{} is no possible count", number));
  return int(number);
}

std::vector<double> OnnxNode::reals(const std::string& key, std::vector<double> otherwise) const {
  if (has(key)) return attributes.at(key).numbers;
  return otherwise;
}

double OnnxNode::real(const std::string& key, double otherwise) const {
  const std::vector<double> numbers = reals(key, {otherwise});
  if (numbers.size() != 1) throw Error(fmt::format("its {} is not one number", key));
  return numbers[0];
}

int OnnxNode::integer(const std::string& key, int otherwise) const {
  return small_integer(real(key, otherwise));
}

std::string OnnxNode::text(const std::string& key, const std::string& otherwise) const {
  return has(key) ? attributes.at(key).text : otherwise;
}

std::vector<int> OnnxNode::integers(const std::string& key, std::size_t count,
                                    int otherwise) const {
  std::vector<int> all;
  for (const double number : reals(key, {})) all.push_back(small_integer(number));
  if (all.empty()) all.resize(count, otherwise);
  if (all.size() != count) throw Error(fmt::format("its {} are not {} numbers", key, count));
  return all;
}

OnnxFile::OnnxFile(std::string_view bytes, Path folder)
    : model_(std::make_unique<onnx::ModelProto>()), folder_(std::move(folder)) {
  if (bytes.size() > INT32_MAX || !model_->ParseFromArray(bytes.data(), int(bytes.size())) ||
      !model_->has_graph()) {
    throw Error("not an ONNX model, or a damaged one");
  }
  for (const onnx::OperatorSetIdProto& set : model_->opset_import()) {
    if (set.domain().empty() || set.domain() == "ai.onnx") opset = int(set.version());
  }
  for (const auto& entry : model_->metadata_props()) metadata[entry.key()] = entry.value();
  nodes = read_nodes(model_->graph());
  for (const onnx::ValueInfoProto& value : model_->graph().input()) {
    if (stored_.contains(value.name())) continue;
    OnnxInput& input = inputs.emplace_back(OnnxInput{value.name()});
    for (const auto& axis : value.type().tensor_type().shape().dim())
      input.shape.push_back(small_integer(std::max(double(axis.dim_value()), 0.0)));
  }
  for (const onnx::ValueInfoProto& value : model_->graph().output())
    outputs.push_back(value.name());
}

OnnxFile::~OnnxFile() = default;

std::vector<OnnxNode> OnnxFile::read_nodes(const onnx::GraphProto& graph) {
  for (const Proto& proto : graph.initializer()) stored_[proto.name()] = &proto;
  std::vector<OnnxNode> all;
  for (const onnx::NodeProto& proto : graph.node()) {
    if (proto.output_size() == 0) continue;
    if (proto.op_type() != "Constant" || proto.attribute_size() != 1) {
      all.push_back(read_node(proto));
    } else if (const onnx::AttributeProto& value = proto.attribute(0); value.has_t()) {
      stored_[proto.output(0)] = &value.t();
    } else {
      OnnxConstant& list = decoded_[proto.output(0)];
      list = onnx_list(attribute_numbers(value), value.name().starts_with("value_int"));
      if (!value.name().ends_with('s') && list.size() == 1) list.shape.clear();
    }
  }
  return all;
}

OnnxNode OnnxFile::read_node(const onnx::NodeProto& proto) {
  OnnxNode node{proto.op_type(),
                proto.domain(),
                proto.name().empty() ? proto.output(0) : proto.name(),
                {proto.input().begin(), proto.input().end()},
                {proto.output().begin(), proto.output().end()}};
  for (const onnx::AttributeProto& given : proto.attribute()) {
    OnnxAttribute& attribute = node.attributes[given.name()];
    attribute = {attribute_numbers(given), given.s(), read_nodes(given.g())};
    if (node.op == "ConstantOfShape" && given.has_t()) {
      const OnnxConstant value = decode(given.t());
      attribute = {value.numbers, value.is_whole ? "whole" : ""};
    }
    for (const auto& output : given.g().output()) attribute.outputs.push_back(output.name());
    node.inputs.insert(node.inputs.end(), attribute.outputs.begin(), attribute.outputs.end());
    for (const OnnxNode& inner : attribute.nodes)
      node.inputs.insert(node.inputs.end(), inner.inputs.begin(), inner.inputs.end());
  }
  return node;
}

const OnnxConstant* OnnxFile::constant(const std::string& name) {
  if (!decoded_.contains(name)) {
    if (!stored_.contains(name)) return nullptr;
    decoded_[name] = decode(*stored_.at(name));
  }
  return &decoded_.at(name);
}

OnnxConstant OnnxFile::decode(const Proto& proto) const {
  const std::string type_name =
      Proto::DataType_IsValid(proto.data_type()) ? Proto::DataType_Name(proto.data_type()) : "";
  const auto* type = std::ranges::find(onnx_types, type_name, &NumberType::name);
  if (type == onnx_types.end()) {
    throw Error(
        fmt::format("the tensor {} has the unsupported type {}", excerpt(proto.name()), type_name));
  }
  const bool is_whole = type_name == "BOOL" || type_name.find("INT") != std::string::npos;
  OnnxConstant tensor{{proto.dims().begin(), proto.dims().end()}, is_whole, listed_values(proto)};
  if (tensor.numbers.empty()) {
    const std::string bytes = stored_bytes(proto);
    tensor.numbers.resize(bytes.size() / type->bytes);
    for (Index i = 0; i < tensor.size(); ++i)
      tensor.numbers[i] = type->to_double(&bytes[i * type->bytes]);
  }
  if (array_bytes(tensor.shape, *type) != tensor.size() * type->bytes)
    throw Error(fmt::format("the tensor {} is empty or cut off", excerpt(proto.name())));
  if (tensor.numbers.empty()) tensor.shape = {0};
  return tensor;
}

std::vector<std::string> OnnxFile::labels(const std::string& name) const {
  if (!stored_.contains(name)) return {};
  const Proto& proto = *stored_.at(name);
  std::vector<std::string> words(proto.string_data().begin(), proto.string_data().end());
  for (const std::int64_t value : proto.int64_data()) words.push_back(std::to_string(value));
  if (!words.empty()) return words;
  for (const double value : decode(proto).numbers) {
    words.push_back(proto.data_type() == Proto::FLOAT ? fmt::format("{}", float(value))
                                                      : fmt::format("{}", value));
  }
  return words;
}

std::string OnnxFile::stored_bytes(const Proto& proto) const {
  if (proto.data_location() != Proto::EXTERNAL) return proto.raw_data();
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
