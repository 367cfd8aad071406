#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/error.h"
#include "io/model/safetensors.h"

/// Checked access to the parts of a model file.
namespace texelnet::io {

/// A value of the metadata that holds JSON.
template <class T>
T parsed(const Safetensors& file, const std::string& key) {
  try {
    return nlohmann::json::parse(file.text(key)).get<T>();
  } catch (const nlohmann::json::exception&) {
    throw Error(fmt::format("the metadata's \"{}\" is damaged", key));
  }
}

inline void set_json(Safetensors& file, const std::string& key, const nlohmann::json& value) {
  file.metadata[key] = value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// An empty list is left out.
inline void encode_names(Safetensors& file, const std::string& key,
                         const std::vector<std::string>& names) {
  if (!names.empty()) set_json(file, key, names);
}

/// None, or `count` of them.
inline std::vector<std::string> decode_names(const Safetensors& file, const std::string& key,
                                             Index count) {
  if (!file.metadata.contains(key)) return {};
  auto names = parsed<std::vector<std::string>>(file, key);
  if (std::ssize(names) != count) {
    throw Error(fmt::format("the metadata has {} {}, not {}", names.size(), key, count));
  }
  return names;
}

/// For a checkpoint.
inline void require_task(const Safetensors& file, const std::string& fingerprint) {
  if (file.text("task") == fingerprint) return;
  throw Error(fmt::format("the checkpoint is of another run ({}), not this one ({})",
                          file.text("task"), fingerprint));
}

inline Tensor tensor_of(std::vector<Index> shape, std::span<const float> values) {
  return {std::move(shape), {values.begin(), values.end()}};
}

/// A size of -1 in `shape` stands for any but zero.
inline const Tensor& checked(const Safetensors& file, const std::string& name,
                             std::initializer_list<Index> shape) {
  const Tensor& tensor = file.tensor(name);
  const auto fits = [](Index size, Index wanted) {
    return size > 0 && (wanted < 0 || size == wanted);
  };
  if (!std::ranges::equal(tensor.shape, shape, fits) ||
      !std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); })) {
    throw Error(
        fmt::format("the tensor {} has the wrong shape, or values that are not finite", name));
  }
  return tensor;
}

}  // namespace texelnet::io
