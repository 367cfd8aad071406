#include <fmt/core.h>
#include <onnx/onnx_pb.h>

#include "io/file/numbers.h"
#include "io/model/onnx.h"

namespace texelnet::io {
namespace {

void describe_rows(onnx::ValueInfoProto& value, const std::string& name, Index columns) {
  value.set_name(name);
  onnx::TypeProto::Tensor& type = *value.mutable_type()->mutable_tensor_type();
  type.set_elem_type(onnx::TensorProto::FLOAT);
  type.mutable_shape()->add_dim()->set_dim_param("rows");
  type.mutable_shape()->add_dim()->set_dim_value(columns);
}

onnx::NodeProto& add_node(onnx::GraphProto& graph, const std::string& op,
                          const std::string& input) {
  onnx::NodeProto& node = *graph.add_node();
  node.set_op_type(op);
  node.add_input(input);
  node.add_output(fmt::format("value{}", graph.node_size()));
  return node;
}

void add_constant(onnx::GraphProto& graph, onnx::NodeProto& user, const std::string& name,
                  std::initializer_list<Index> shape, std::span<const float> values) {
  onnx::TensorProto& tensor = *graph.add_initializer();
  tensor.set_name(name);
  tensor.set_data_type(onnx::TensorProto::FLOAT);
  for (const Index length : shape) tensor.add_dims(length);
  tensor.set_raw_data(std::string(bytes_of(values)));
  user.add_input(name);
}

}  // namespace

std::string encode_onnx(const MlpModel& model) {
  onnx::ModelProto file;
  file.set_ir_version(7);
  file.set_producer_name("texelnet");
  file.add_opset_import()->set_version(13);
  for (const auto& [key, value] : model_metadata(model)) {
    onnx::StringStringEntryProto& entry = *file.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }

  onnx::GraphProto& graph = *file.mutable_graph();
  graph.set_name("mlp");
  describe_rows(*graph.add_input(), "input", model.network.inputs());
  describe_rows(*graph.add_output(), "output", model.network.outputs());
  std::string current = "input";
  int number = 0;
  for (const mlp::Layer& layer : model.network.layers()) {
    onnx::NodeProto& product = add_node(graph, "Gemm", current);
    add_constant(graph, product, fmt::format("weight{}", ++number), {layer.units(), layer.inputs()},
                 layer.weights.values());
    add_constant(graph, product, fmt::format("bias{}", number), {layer.units()}, layer.biases);
    onnx::AttributeProto& transposed = *product.add_attribute();
    transposed.set_name("transB");
    transposed.set_type(onnx::AttributeProto::INT);
    transposed.set_i(1);

    constexpr std::array operators{"Identity", "Relu", "Sigmoid", "Tanh", "Softmax"};
    current =
        add_node(graph, operators.at(std::size_t(layer.activation)), product.output(0)).output(0);
  }
  graph.mutable_node()->rbegin()->set_output(0, "output");
  return file.SerializeAsString();
}

}  // namespace texelnet::io
