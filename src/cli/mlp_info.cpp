#include "command.h"
#include "io/model/foreign_models.h"
#include "jobs/network_run.h"
#include "jobs/network_summary.h"

namespace texelnet::cli {
namespace {

struct MlpInfoArguments : jobs::ModelSettings {
  std::string size;
};

void run_mlp_info(const MlpInfoArguments& arguments, Console& console) {
  const jobs::NetworkSummary summary =
      jobs::summarise(io::import_any_model(arguments.file, arguments.activations), arguments.size);
  std::string text;
  for (const std::string& line : summary.lines) text += printable(line) + "\n";
  console.result(summary.facts, text);
}

}  // namespace

void add_mlp_info(const Command& parent) {
  const auto [command, arguments] =
      parent.add("info", "List a model's layers or passes, and what they cost", run_mlp_info);
  command.option("--size", arguments.size,
                 "The size of input at which to measure an image network (its own, or 1920x1080)");
}

}  // namespace texelnet::cli
