#pragma once

#include "io/model/onnx_operators.h"

namespace texelnet::io {

/// One way to understand the axes of an ONNX graph's input.
struct InputReading {
  std::string roles;  ///< a letter for each axis; rows may have several of n and of c
  bool is_rows = false;
  std::vector<Index> shape;  ///< with every c known; 0 for another axis of any length
  int channels = 1;
  Index width = 1, height = 1;       ///< 0 for any
  std::vector<std::string> columns;  ///< of a table that comes as one input for each
};

/// The readings to try, the likeliest first. `nodes` are those that the output depends on.
std::vector<InputReading> input_readings(OnnxFile& file, const std::vector<const OnnxNode*>& nodes);

/// The graph's inputs as parts of plane 0.
OnnxValues input_values(const OnnxFile& file, const InputReading& reading, PassWriter& passes);

}  // namespace texelnet::io
