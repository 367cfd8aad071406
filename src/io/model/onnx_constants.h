#pragma once

#include <onnx/onnx_pb.h>

#include <map>

#include "io/file/files.h"
#include "io/model/safetensors.h"

namespace texelnet::io {

/// The values in an ONNX graph that do not depend on its input.
class OnnxConstants {
 public:
  OnnxConstants(const onnx::GraphProto& graph, Path folder);

  bool has(const std::string& name) const { return stored_.contains(name); }
  Tensor tensor(const std::string& name) const;

  /// Strings as they are, and numbers as text.
  std::vector<std::string> labels(const std::string& name) const;

 private:
  struct Stored {
    const onnx::TensorProto* proto;
    bool transposed = false;
  };

  const Stored& find(const std::string& name) const;
  std::string external_bytes(const onnx::TensorProto& proto) const;

  Path folder_;
  std::map<std::string, Stored> stored_;
};

/// Null if the node has none of this name.
const onnx::AttributeProto* attribute(const onnx::NodeProto& node, std::string_view name);

}  // namespace texelnet::io
