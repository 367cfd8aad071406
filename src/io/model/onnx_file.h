#pragma once

#include <map>
#include <memory>

#include "graph/extent.h"
#include "io/file/files.h"

namespace onnx {
class GraphProto;
class ModelProto;
class NodeProto;
class TensorProto;
}  // namespace onnx

/// An ONNX file as plain values, with its numbers checked.
namespace texelnet::io {

/// A tensor that does not depend on the input's values. It may depend on the input's size.
struct OnnxConstant {
  std::vector<Index> shape;
  bool is_whole = false;                   ///< whether its type is an integer
  std::vector<double> numbers;             ///< 0 where `extents` has an entry
  std::map<Index, graph::Extent> extents;  ///< the elements that depend on the input's size

  Index size() const { return std::ssize(numbers); }
  graph::Extent at(Index i) const;
  void append(const graph::Extent& value);
  void append(const OnnxConstant& from, Index i);
};

/// A list of numbers, as a tensor of one axis.
OnnxConstant onnx_list(std::vector<double> numbers, bool is_whole);

/// Throws unless the number is whole and of a size that counts of cells or channels can have.
int small_integer(double number);

/// Element types, by their numbers in onnx.proto.
constexpr int onnx_float = 1, onnx_int64 = 7, onnx_bool = 9, onnx_half = 10, onnx_double = 11,
              onnx_bfloat = 16;
constexpr bool is_real_type(int type) {
  return type == onnx_float || type == onnx_half || type == onnx_double || type == onnx_bfloat;
}

struct OnnxNode;

struct OnnxAttribute {
  std::vector<double> numbers;
  std::string text;
  std::vector<OnnxNode> nodes;       ///< of a subgraph
  std::vector<std::string> outputs;  ///< of a subgraph
};

struct OnnxNode {
  std::string op, domain;
  std::string name;                          ///< that of its first output if the file gives none
  std::vector<std::string> inputs, outputs;  ///< the inputs end with all that its subgraphs read
  std::map<std::string, OnnxAttribute> attributes;

  bool has(const std::string& key) const { return attributes.contains(key); }
  double real(const std::string& key, double otherwise) const;
  int integer(const std::string& key, int otherwise) const;
  std::string text(const std::string& key, const std::string& otherwise) const;
  std::vector<double> reals(const std::string& key, std::vector<double> otherwise) const;

  /// `count` of them, which are all `otherwise` if the attribute is missing.
  std::vector<int> integers(const std::string& key, std::size_t count, int otherwise) const;
};

struct OnnxInput {
  std::string name;
  std::vector<Index> shape;  ///< 0 for an axis of any length; empty if the file does not say
};

class OnnxFile {
 public:
  /// `folder` is where external tensors lie.
  OnnxFile(std::string_view bytes, Path folder);
  ~OnnxFile();

  int opset = 0;
  std::vector<OnnxInput> inputs;
  std::vector<std::string> outputs;
  std::vector<OnnxNode> nodes;  ///< but for Constant nodes
  std::map<std::string, std::string> metadata;

  /// An initialiser or a Constant node's value; null if there is none of this name.
  const OnnxConstant* constant(const std::string& name);

  /// Strings as they are, and numbers as text; none if there is no such constant.
  std::vector<std::string> labels(const std::string& name) const;

 private:
  std::vector<OnnxNode> read_nodes(const onnx::GraphProto& graph);
  OnnxNode read_node(const onnx::NodeProto& proto);
  OnnxConstant decode(const onnx::TensorProto& proto) const;
  std::string stored_bytes(const onnx::TensorProto& proto) const;

  std::unique_ptr<onnx::ModelProto> model_;
  Path folder_;
  std::map<std::string, const onnx::TensorProto*> stored_;
  std::map<std::string, OnnxConstant> decoded_;
};

}  // namespace texelnet::io
