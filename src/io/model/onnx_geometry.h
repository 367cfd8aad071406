#pragma once

#include "graph/graph.h"
#include "io/model/onnx_writer.h"

namespace texelnet::io {

/// Writes the nodes that resize, crop and pad an NCHW value as a pass does. It uses ONNX's plain
/// attributes where they say the same, and computes from the input's shape otherwise.
class GeometryWriter {
 public:
  /// `input` is the network's input, as NCHW.
  GeometryWriter(OnnxWriter& writer, const graph::Graph& graph, std::string input)
      : writer_(writer), graph_(graph), input_(std::move(input)) {}

  /// The value of a plane, as `input` reads it.
  std::string resampled(std::string value, const graph::Input& input);

  /// The cells that the windows of a pass cover. A zero border holds `filling`.
  std::string covered(std::string value, const graph::Pass& pass, float filling = 0);

  /// The pads that give the pass's windows, if constant ones do.
  static std::optional<std::vector<Index>> constant_pads(const graph::Pass& pass);

 private:
  std::string as_double(const graph::Extent& extent);
  std::string as_integers(const std::vector<graph::Extent>& extents);
  std::string cast(const std::string& value, int type);
  std::string sliced(const std::string& value, Index axis, const graph::Resampling& cells);
  std::string gathered(const std::string& value, Index axis, const graph::Resampling& cells,
                       const graph::Extent& length, graph::Filter filter);
  std::optional<std::string> resized(const std::string& value, const graph::Input& input);

  OnnxWriter& writer_;
  const graph::Graph& graph_;
  std::string input_;
  std::map<std::string, std::string> extents_;  ///< by their text
};

}  // namespace texelnet::io
