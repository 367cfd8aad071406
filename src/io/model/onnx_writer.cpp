#include "io/model/onnx_writer.h"

#include <onnx/onnx_pb.h>

namespace texelnet::io {
namespace {

void describe_value(onnx::ValueInfoProto& value, const std::string& name,
                    const OnnxWriter::Axes& axes) {
  value.set_name(name);
  onnx::TypeProto::Tensor& type = *value.mutable_type()->mutable_tensor_type();
  type.set_elem_type(onnx::TensorProto::FLOAT);
  for (const auto& axis : axes) {
    onnx::TensorShapeProto::Dimension& length = *type.mutable_shape()->add_dim();
    if (const auto* word = std::get_if<std::string>(&axis)) {
      length.set_dim_param(*word);
    } else {
      length.set_dim_value(std::get<Index>(axis));
    }
  }
}

void set_attribute(onnx::AttributeProto& proto, const OnnxWriter::Attribute& value) {
  if (const auto* integer = std::get_if<Index>(&value)) {
    proto.set_type(onnx::AttributeProto::INT);
    proto.set_i(*integer);
  } else if (const auto* real = std::get_if<float>(&value)) {
    proto.set_type(onnx::AttributeProto::FLOAT);
    proto.set_f(*real);
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    proto.set_type(onnx::AttributeProto::STRING);
    proto.set_s(*text);
  } else {
    proto.set_type(onnx::AttributeProto::INTS);
    for (const Index each : std::get<std::vector<Index>>(value)) proto.add_ints(each);
  }
}

}  // namespace

OnnxWriter::OnnxWriter(const std::map<std::string, std::string>& metadata)
    : model_(std::make_unique<onnx::ModelProto>()) {
  model_->set_ir_version(7);
  model_->set_producer_name("texelnet");
  model_->add_opset_import()->set_version(13);
  model_->mutable_graph()->set_name("mlp");
  for (const auto& [key, value] : metadata) {
    onnx::StringStringEntryProto& entry = *model_->add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }
}

OnnxWriter::~OnnxWriter() = default;

std::string OnnxWriter::node(const std::string& op, const std::vector<std::string>& inputs,
                             const Attributes& attributes) {
  onnx::NodeProto& added = *model_->mutable_graph()->add_node();
  added.set_op_type(op);
  for (const std::string& input : inputs) added.add_input(input);
  added.add_output("value" + std::to_string(model_->graph().node_size()));
  for (const auto& [name, value] : attributes) {
    onnx::AttributeProto& attribute = *added.add_attribute();
    attribute.set_name(name);
    set_attribute(attribute, value);
  }
  return added.output(0);
}

std::string OnnxWriter::tensor(int type, const std::vector<Index>& shape,
                               std::span<const std::byte> bytes, const std::string& name) {
  onnx::TensorProto& added = *model_->mutable_graph()->add_initializer();
  added.set_name(name.empty() ? "constant" + std::to_string(model_->graph().initializer_size())
                              : name);
  added.set_data_type(type);
  for (const Index length : shape) added.add_dims(length);
  added.set_raw_data(bytes.data(), bytes.size());
  return added.name();
}

std::string OnnxWriter::floats(const std::vector<Index>& shape, std::span<const float> values,
                               const std::string& name) {
  return tensor(onnx::TensorProto::FLOAT, shape, std::as_bytes(values), name);
}

std::string OnnxWriter::integers(const std::vector<Index>& values) {
  return tensor(onnx::TensorProto::INT64, {std::ssize(values)}, std::as_bytes(std::span(values)),
                "");
}

std::string OnnxWriter::doubles(const std::vector<double>& values) {
  return tensor(onnx::TensorProto::DOUBLE, {std::ssize(values)}, std::as_bytes(std::span(values)),
                "");
}

std::string OnnxWriter::finish(const Axes& input, const Axes& output) {
  onnx::GraphProto& graph = *model_->mutable_graph();
  describe_value(*graph.add_input(), "input", input);
  describe_value(*graph.add_output(), "output", output);
  graph.mutable_node()->rbegin()->set_output(0, "output");
  return model_->SerializeAsString();
}

}  // namespace texelnet::io
