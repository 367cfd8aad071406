#include "jobs/mlp_export.h"

#include <fmt/core.h>

#include <list>
#include <map>

#include "core/error.h"
#include "io/model/foreign_models.h"
#include "io/model/onnx.h"
#include "jobs/settings.h"
#include "mlp/picture_graph.h"
#include "mlp_gl/graph_export.h"
#include "mlp_gl/shader_export.h"

namespace texelnet::jobs {
namespace {

/// Paths with their contents.
using ExportedFiles = std::vector<std::pair<io::Path, std::string>>;

std::string chosen_export_format(const ExportSettings& settings) {
  if (!settings.format.empty()) return settings.format;
  static const std::map<std::string, std::string> formats{
      {".onnx", "onnx"}, {".glsl", "glsl"}, {".hook", "mpv"}, {".html", "html"}};
  const auto found = formats.find(io::extension(settings.output));
  if (found == formats.end()) {
    throw UsageError(settings.output +
                     ": end the name in .onnx, .glsl, .hook or .html, or give --format");
  }
  return found->second;
}

ExportedFiles exported_files(const mlp::GraphModel& model, const std::string& format,
                             const ExportSettings& settings) {
  const io::Path output = settings.output;
  if (format == "onnx") return {{output, io::encode_onnx(model)}};
  if (format == "mpv") return {{output, mlp_gl::export_mpv(model)}};
  if (format == "html") return {{output, mlp_gl::export_html(model)}};
  if (io::extension(output) == ".json" || io::extension(output) == ".bin")
    throw UsageError(settings.output + ": the manifest or the weights need this name");
  mlp_gl::GlslPasses passes = mlp_gl::export_glsl_passes(model);
  return {{output, std::move(passes.shaders)},
          {io::Path(output).replace_extension(".json"), std::move(passes.manifest)},
          {io::Path(output).replace_extension(".bin"), std::move(passes.weights)}};
}

ExportedFiles exported_files(const io::MlpModel& model, const std::string& format,
                             const ExportSettings& settings) {
  const mlp::ImageModel* image = model.image ? &*model.image : nullptr;
  if (image != nullptr && !image->is_plain())
    throw Error("its planes and stages cannot be exported; only plain models, such as paper, can");
  if (format == "onnx") return {{settings.output, io::encode_onnx(model)}};
  if (format == "glsl")
    return {{settings.output, mlp_gl::export_glsl(model.network, image, settings.name)}};
  if (image == nullptr)
    throw Error(fmt::format("the model has no taps, and {} needs one for pages", format));
  if (format == "mpv") return {{settings.output, mlp_gl::export_mpv(*image)}};
  return exported_files(mlp::as_graph_model(*image), format, settings);
}

std::string exported_shape(const io::MlpModel& model) { return model.network.shape(); }

std::string exported_shape(const mlp::GraphModel& model) {
  return fmt::format("{}-{} in {} passes", model.inputs(), model.outputs(), model.graph.output());
}

}  // namespace

void ExportSettings::declare(SettingList& list) {
  list.option("model", model, "The name of a bundled model, or a network's file").required();
  list.option("-o,--output", output, "The .onnx, .glsl, .hook or .html file to write").required();
  list.option("--format", format, "The format to write, whatever the file's extension")
      .one_of({"onnx", "glsl", "mpv", "html"});
  list.option("--name", name, "The name of the GLSL function, if the network becomes a single one");
  declare_activations(list, activations);
}

ExportResult export_model(const ExportSettings& settings) {
  ExportResult result{chosen_export_format(settings)};
  const auto encode = [&](const auto& model) {
    result.shape = exported_shape(model);
    return with_file_context(settings.model,
                             [&] { return exported_files(model, result.format, settings); });
  };
  // No file is replaced before all of them are whole.
  std::list<io::PendingFile> pending;
  for (const auto& [path, contents] :
       std::visit(encode, io::import_any_model(settings.model, settings.activations))) {
    io::require_distinct(settings.model, path);
    pending.emplace_back(path).append(contents);
    result.files.push_back(path.string());
  }
  for (const io::PendingFile& file : pending) file.commit();
  return result;
}

}  // namespace texelnet::jobs
