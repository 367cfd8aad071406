#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/error.h"
#include "io/safetensors.h"

/// Values of a model's metadata that hold JSON.
namespace texelnet::io {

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

}  // namespace texelnet::io
