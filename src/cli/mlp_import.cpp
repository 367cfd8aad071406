#include "command.h"
#include "jobs/network_summary.h"

namespace texelnet::cli {
namespace {

void run_mlp_import(const jobs::ImportSettings& settings, Console& console) {
  const jobs::NetworkSummary summary = jobs::import_network(settings);
  console.summary(summary.facts, summary.lines.front());
}

}  // namespace

void add_mlp_import(const Command& parent) {
  parent.add("import", "Make a model from ONNX, or from PyTorch's safetensors", run_mlp_import);
}

}  // namespace texelnet::cli
