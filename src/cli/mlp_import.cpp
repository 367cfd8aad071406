#include <fmt/core.h>

#include "command.h"
#include "io/model/foreign_models.h"

namespace texelnet::cli {
namespace {

struct MlpImportArguments {
  std::string file, output, activations;
};

void run_mlp_import(const MlpImportArguments& arguments, Console& console) {
  io::require_distinct(arguments.file, arguments.output);
  const io::MlpModel model = io::import_model(arguments.file, arguments.activations);
  io::write_model(arguments.output, model);
  console.summary({{"shape", model.network.shape()}, {"activations", model.network.activations()}},
                  fmt::format("{}: {} ({})", arguments.output, model.network.shape(),
                              model.network.activations()));
}

}  // namespace

void add_mlp_import(const Command& parent) {
  const auto [command, arguments] =
      parent.add("import", "Make a model from ONNX, or from PyTorch's safetensors", run_mlp_import);
  command.option("file", arguments.file, "An ONNX MLP, or the state of an nn.Sequential")
      .required();
  command.option("-o,--output", arguments.output, "The model").required();
  command.activations_option(arguments.activations);
}

}  // namespace texelnet::cli
