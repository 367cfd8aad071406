#include "io/model/foreign_models.h"

#include "core/error.h"
#include "io/model/onnx.h"
#include "io/model/sequential.h"

namespace texelnet::io {

AnyModel import_any_model(const Path& path, std::string_view activations) {
  const std::vector<mlp::Activation> given = mlp::parse_activations_option(activations);
  AnyModel model = with_file_context(path, [&]() -> AnyModel {
    if (is_bundled_model(path)) return read_any_model(path);
    const std::string bytes = read_file(path);
    if (bytes.starts_with("PK\3\4")) {
      throw Error(
          "a pickle from torch.save; save the state_dict as safetensors, or export to ONNX");
    }
    if (!looks_like_safetensors(bytes)) return decode_onnx(bytes, path.parent_path());
    const Safetensors file = decode_safetensors(bytes);
    if (file.metadata.contains("kind")) return decode_any_model(bytes);
    return MlpModel(decode_sequential(file, given));
  });
  if (given.empty()) return model;
  const auto* layers = std::get_if<MlpModel>(&model);
  if (layers == nullptr) throw FileError(path, "the file has activations of its own");
  if (given != mlp::parse_activations(layers->network.activations())) {
    throw FileError(path, "the file has activations of its own: " + layers->network.activations());
  }
  return model;
}

MlpModel import_model(const Path& path, std::string_view activations) {
  return with_file_context(path, [&] { return layers_of(import_any_model(path, activations)); });
}

}  // namespace texelnet::io
