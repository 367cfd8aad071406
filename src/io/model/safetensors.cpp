#include "io/model/safetensors.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/strings.h"
#include "io/file/numbers.h"

namespace texelnet::io {
namespace {

using nlohmann::json;

constexpr std::array tensor_types{number_type<float>("F32"), number_type<double>("F64"),
                                  number_type<Half>("F16"), number_type<BrainFloat>("BF16")};

/// `unclaimed` counts down the bytes of `data`, so that tensors cannot share them to fill memory.
Tensor decode_tensor(const std::string& name, const json& entry, std::string_view data,
                     std::size_t& unclaimed) {
  const auto dtype = entry.at("dtype").get<std::string>();
  const auto* type = std::ranges::find(tensor_types, dtype, &NumberType::name);
  if (type == tensor_types.end()) {
    throw Error(fmt::format("tensor {} has the type {}, which is not floating-point", excerpt(name),
                            excerpt(dtype)));
  }
  const auto [begin, end] = entry.at("data_offsets").get<std::array<std::size_t, 2>>();
  if (end > data.size()) throw Error("the file is cut off");
  Tensor tensor{entry.at("shape").get<std::vector<Index>>()};
  if (begin > end || end - begin > unclaimed ||
      array_bytes(tensor.shape, *type) != Index(end - begin)) {
    throw Error(fmt::format("tensor {} is damaged: its shape and bytes disagree", excerpt(name)));
  }
  unclaimed -= end - begin;
  tensor.values.resize((end - begin) / type->bytes);
  type->to_floats(data.data() + begin, tensor.values);
  return tensor;
}

}  // namespace

const Tensor& Safetensors::tensor(const std::string& name) const {
  const auto found = tensors.find(name);
  if (found == tensors.end()) throw Error(fmt::format("the tensor {} is missing", excerpt(name)));
  return found->second;
}

const std::string& Safetensors::text(const std::string& key) const {
  const auto found = metadata.find(key);
  if (found == metadata.end()) throw Error(fmt::format("the metadata has no \"{}\"", key));
  return found->second;
}

void Safetensors::set_kind(std::string_view kind, int format_version) {
  metadata["kind"] = kind;
  metadata["format_version"] = std::to_string(format_version);
}

void Safetensors::require_kind(std::string_view kind, int newest_version) const {
  if (text("kind") != kind) {
    throw Error(fmt::format("the file is of the kind {}, not \"{}\"", excerpt(text("kind")), kind));
  }
  const std::string& digits = text("format_version");
  int version = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), version);
  if (version < 1) throw Error(fmt::format("the format version {} is damaged", excerpt(digits)));
  if (version > newest_version) {
    throw Error(fmt::format("format version {} needs a newer texelnet; this one reads up to {}",
                            version, newest_version));
  }
}

bool looks_like_safetensors(std::string_view bytes) {
  return bytes.size() > 8 && bytes[7] == 0 && bytes[8] == '{';  // a length, and then JSON
}

Safetensors decode_safetensors(std::string_view bytes) {
  std::uint64_t header_size = 0;
  if (!looks_like_safetensors(bytes)) throw Error("not a safetensors file");
  std::memcpy(&header_size, bytes.data(), sizeof header_size);
  bytes.remove_prefix(sizeof header_size);
  if (header_size > bytes.size()) throw Error("the file is cut off");
  const std::string_view data = bytes.substr(header_size);

  try {
    Safetensors file;
    const json header = json::parse(bytes.substr(0, header_size));
    std::size_t unclaimed = data.size();
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__") {
        entry.get_to(file.metadata);
      } else {
        file.tensors[name] = decode_tensor(name, entry, data, unclaimed);
      }
    }
    return file;
  } catch (const json::exception&) {
    throw Error("the safetensors header is damaged");
  }
}

std::string encode_safetensors(const Safetensors& file) {
  json header{{"__metadata__", file.metadata}};
  std::string data;
  for (const auto& [name, tensor] : file.tensors) {
    const std::size_t begin = data.size();
    data += bytes_of(tensor.values);
    header[name] = {
        {"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {begin, data.size()}}};
  }
  std::string text = header.dump();
  text.resize(round_up(text.size(), 8U), ' ');
  const std::uint64_t size = text.size();
  return std::string(reinterpret_cast<const char*>(&size), sizeof size) + text + data;
}

}  // namespace texelnet::io
