#include "io/model/foreign_models.h"

#include "core/error.h"
#include "io/model/onnx.h"
#include "io/model/sequential.h"

namespace texelnet::io {

MlpModel import_model(const Path& path, std::string_view activations) {
  const std::vector<mlp::Activation> given = mlp::parse_activations_option(activations);
  MlpModel model = with_file_context(path, [&] {
    if (is_bundled_model(path)) return read_model(path);
    const std::string bytes = read_file(path);
    if (bytes.starts_with("PK\3\4")) {
      throw Error(
          "a pickle from torch.save; save the state_dict as safetensors, or export to ONNX");
    }
    if (!looks_like_safetensors(bytes)) return decode_onnx(bytes, path.parent_path());
    const Safetensors file = decode_safetensors(bytes);
    return file.metadata.contains("kind") ? decode_model(bytes)
                                          : MlpModel(decode_sequential(file, given));
  });
  if (!given.empty() && given != mlp::parse_activations(model.network.activations())) {
    throw FileError(path, "the file has activations of its own: " + model.network.activations());
  }
  return model;
}

}  // namespace texelnet::io
