#include "jobs/mlp_export.h"

#include <fmt/format.h>

#include "command.h"

namespace texelnet::cli {
namespace {

void run_mlp_export(const jobs::ExportSettings& settings, Console& console) {
  const auto [format, shape, files] = jobs::export_model(settings);
  console.summary({{"format", format}, {"shape", shape}, {"files", files}},
                  fmt::format("{}: {} as {}", fmt::join(files, ", "), shape, format));
}

}  // namespace

void add_mlp_export(const Command& parent) {
  parent.add("export", "Write a network as ONNX, GLSL, an mpv shader or a web page",
             run_mlp_export);
}

}  // namespace texelnet::cli
