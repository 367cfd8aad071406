#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/matrix.h"

namespace texelnet::io {

struct Tensor {
  std::vector<Index> shape;
  std::vector<float> values;

  /// Only for two axes.
  MatrixView<const float> matrix() const { return {values.data(), shape[0], shape[1], shape[1]}; }
  Matrix<float> to_matrix() const {
    Matrix<float> copied(shape[0], shape[1]);
    std::ranges::copy(values, copied.values().begin());
    return copied;
  }
};

/// The contents of a safetensors file. Any floating-point type is read; fp32 is written.
struct Safetensors {
  std::map<std::string, Tensor> tensors;
  std::map<std::string, std::string> metadata;

  /// These throw if the name is missing.
  const Tensor& tensor(const std::string& name) const;
  const std::string& text(const std::string& key) const;

  /// Marks the file as one of ours.
  void set_kind(std::string_view kind, int format_version);

  /// Throws unless the file is of this kind, and no newer than `newest_version`.
  void require_kind(std::string_view kind, int newest_version) const;
};

bool looks_like_safetensors(std::string_view bytes);
Safetensors decode_safetensors(std::string_view bytes);
std::string encode_safetensors(const Safetensors& file);

}  // namespace texelnet::io
