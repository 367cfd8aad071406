#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/portable.h"

namespace onnx {
class ModelProto;
}

namespace texelnet::io {

/// Builds an ONNX model of opset 13, from "input" to "output". Values are passed by their names.
class OnnxWriter {
 public:
  using Attribute = std::variant<Index, float, std::string, std::vector<Index>>;
  using Attributes = std::map<std::string, Attribute>;
  using Axes = std::vector<std::variant<Index, std::string>>;  ///< a length, or a name for any

  explicit OnnxWriter(const std::map<std::string, std::string>& metadata);
  ~OnnxWriter();

  std::string node(const std::string& op, const std::vector<std::string>& inputs,
                   const Attributes& attributes = {});

  /// An empty `name` stands for a new one.
  std::string floats(const std::vector<Index>& shape, std::span<const float> values,
                     const std::string& name = "");
  std::string scalar(float value) { return floats({}, {&value, 1}); }

  /// Tensors of one axis.
  std::string integers(const std::vector<Index>& values);
  std::string doubles(const std::vector<double>& values);

  /// The file's bytes. The last node gives the output.
  std::string finish(const Axes& input, const Axes& output);

 private:
  std::string tensor(int type, const std::vector<Index>& shape, std::span<const std::byte> bytes,
                     const std::string& name);

  std::unique_ptr<onnx::ModelProto> model_;
};

}  // namespace texelnet::io
