#include <fmt/format.h>

#include "command.h"
#include "io/model/foreign_models.h"

namespace texelnet::cli {
namespace {

struct MlpInfoArguments {
  std::string activations, model;
};

void run_mlp_info(const MlpInfoArguments& arguments, Console& console) {
  const io::MlpModel model = io::import_model(arguments.model, arguments.activations);
  const mlp::Network& network = model.network;
  Json result{{"kind", "mlp"},
              {"shape", network.shape()},
              {"inputs", network.inputs()},
              {"outputs", network.outputs()},
              {"parameters", network.parameter_count()}};
  std::string text =
      fmt::format("{} network, {} parameters\n", network.shape(), network.parameter_count());
  for (const mlp::Layer& layer : network.layers()) {
    result["layers"].push_back({{"inputs", layer.inputs()},
                                {"units", layer.units()},
                                {"activation", name(layer.activation)}});
    text += fmt::format("  {} -> {}, {}\n", layer.inputs(), layer.units(), name(layer.activation));
  }

  const auto add_names = [&](const char* key, const char* label,
                             const std::vector<std::string>& names) {
    if (names.empty()) return;
    result[key] = names;
    text += printable(fmt::format("{}: {}", label, fmt::join(names, ", "))) + "\n";
  };
  add_names("input_names", "inputs", model.names.inputs);
  add_names("output_names", "outputs", model.names.outputs);
  add_names("classes", "classes", model.names.classes);

  if (model.image) {
    for (const mlp::Tap& tap : model.image->taps())
      result["taps"].push_back({tap.plane, tap.x, tap.y});
    for (const mlp::Stage& stage : model.image->preprocessing().stages) {
      result["stages"].push_back(stage.network.shape());
      text += fmt::format("before it, a stage: {}\n", stage.network.shape());
    }
    result["threshold"] = model.image->threshold();
    text += fmt::format("for pages: {} taps within {} pixels; text above {}\n",
                        model.image->taps().size(), model.image->reach(), model.image->threshold());
  }
  console.result(result, text);
}

}  // namespace

void add_mlp_info(const Command& parent) {
  const auto [command, arguments] = parent.add("info", "Describe a model", run_mlp_info);
  command
      .option("model", arguments.model,
              "A bundled model's name, or a file: ours, ONNX or PyTorch's")
      .required();
  command.activations_option(arguments.activations);
}

}  // namespace texelnet::cli
