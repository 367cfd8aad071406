#include <fmt/core.h>

#include <map>

#include "command.h"
#include "core/error.h"
#include "io/model/foreign_models.h"
#include "io/model/onnx.h"
#include "mlp_gl/shader_export.h"

namespace texelnet::cli {
namespace {

struct MlpExportArguments {
  std::string model, output, format, name = "network", activations;
};

std::string chosen_format(const MlpExportArguments& arguments) {
  if (!arguments.format.empty()) return arguments.format;
  static const std::map<std::string, std::string> formats{
      {".onnx", "onnx"}, {".glsl", "glsl"}, {".hook", "mpv"}};
  const auto found = formats.find(io::extension(arguments.output));
  if (found == formats.end()) {
    throw UsageError(arguments.output +
                     ": end the name in .onnx, .glsl or .hook, or give --format");
  }
  return found->second;
}

void run_mlp_export(const MlpExportArguments& arguments, Console& console) {
  const std::string format = chosen_format(arguments);
  io::require_distinct(arguments.model, arguments.output);
  const io::MlpModel model = io::import_model(arguments.model, arguments.activations);
  const mlp::ImageModel* image = model.image ? &*model.image : nullptr;
  if (image != nullptr && !image->is_plain()) {
    throw FileError(
        arguments.model,
        "its planes and stages cannot be exported; only plain models, such as paper, can");
  }
  io::write_file(arguments.output, with_file_context(arguments.model, [&] {
                   if (format == "onnx") return io::encode_onnx(model);
                   if (format == "glsl")
                     return mlp_gl::export_glsl(model.network, image, arguments.name);
                   if (image == nullptr)
                     throw Error("the model has no taps, and mpv needs one for pages");
                   return mlp_gl::export_mpv(*image);
                 }));
  console.summary({{"format", format}, {"shape", model.network.shape()}},
                  fmt::format("{}: {} as {}", arguments.output, model.network.shape(), format));
}

}  // namespace

void add_mlp_export(const Command& parent) {
  const auto [command, arguments] =
      parent.add("export", "Write a network as ONNX, GLSL or an mpv shader", run_mlp_export);
  command.option("model", arguments.model, "A bundled model's name, or a file").required();
  command.option("-o,--output", arguments.output, "A .onnx, .glsl or .hook file").required();
  command.option("--format", arguments.format, "In place of the extension")
      .one_of({"onnx", "glsl", "mpv"});
  command.option("--name", arguments.name, "glsl: the function's name");
  command.activations_option(arguments.activations);
}

}  // namespace texelnet::cli
