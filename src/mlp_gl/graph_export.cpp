#include "mlp_gl/graph_export.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/error.h"
#include "embedded/graph_shaders.h"
#include "mlp/picture_graph.h"
#include "mlp_gl/graph_glsl.h"
#include "mlp_gl/size_rule.h"

namespace texelnet::mlp_gl {
namespace {

// What OpenGL ES 3.0 promises. mpv has the same number of samplers.
constexpr int promised_side = 2048, promised_layers = 256, promised_samplers = 16;

std::string_view weight_bytes(const KernelGraph& graph) {
  return {reinterpret_cast<const char*>(graph.weights().data()), 4 * graph.weights().size()};
}

Index weight_rows(const KernelGraph& graph) {
  return std::ssize(graph.weights()) / 4 / KernelGraph::texels_per_row;
}

void require_portable(const KernelGraph& graph) {
  if (weight_rows(graph) > promised_side)
    throw Error("the network has too many weights for shaders; the limit is about 8 million");
  for (const Kernel& kernel : graph.kernels()) {
    // Beside its planes, a hook binds the weights and the frame.
    if (kernel.reads.size() > promised_samplers - 2) {
      throw Error(fmt::format("pass {} reads more than {} planes, which a shader cannot",
                              kernel.first_pass + 1, promised_samplers - 2));
    }
    if (std::max(graph.sheets(kernel.plane), graph.sheets(0)) > promised_layers)
      throw Error(fmt::format("a shader's planes have at most {} channels", 4 * promised_layers));
  }
  const int output = graph.graph().output();
  if (!SizeRule::fit(graph.width(output)).is_exact || !SizeRule::fit(graph.height(output)).is_exact)
    throw Error("the output's size does not grow evenly with the input's, as a shader's must");
}

/// For hosts that give the network pictures of any size.
KernelGraph picture_kernels(const mlp::GraphModel& model, int targets) {
  KernelGraph graph(mlp::picture_graph(model), targets);
  if (!mlp::size_multiple(model.graph))
    throw Error("the network takes only one size of picture; save it with a dynamic size");
  require_portable(graph);
  return graph;
}

nlohmann::ordered_json describe_plane(const KernelGraph& graph, int plane) {
  const auto side = [](const graph::Extent& extent) -> nlohmann::ordered_json {
    const SizeRule rule = SizeRule::fit(extent);
    return {{"factor", rule.factor},
            {"scale", rule.scale},
            {"offset", rule.offset},
            {"extra", rule.extra}};
  };
  return {{"channels", graph.channels(plane)},
          {"layers", graph.sheets(plane)},
          {"width", side(graph.width(plane))},
          {"height", side(graph.height(plane))}};
}

/// In the manifest, pass k writes plane k + 1.
nlohmann::ordered_json make_manifest(const KernelGraph& graph) {
  nlohmann::ordered_json manifest{
      {"format", "texelnet-glsl-passes"},
      {"version", 1},
      {"weights", {{"width", KernelGraph::texels_per_row}, {"height", weight_rows(graph)}}}};
  manifest["planes"].push_back(describe_plane(graph, 0));
  std::map<int, int> numbers{{0, 0}};
  for (const Kernel& kernel : graph.kernels()) {
    std::vector<int> reads = kernel.reads;
    for (int& plane : reads) plane = numbers.at(plane);
    numbers[kernel.plane] = int(manifest["planes"].size());
    manifest["planes"].push_back(describe_plane(graph, kernel.plane));
    const Block block = fragment_block(graph, kernel, most_targets);
    manifest["passes"].push_back(
        {{"reads", reads},
         {"writes", numbers[kernel.plane]},
         {"targets", kernel.is_chain() ? graph.sheets(kernel.plane) : block.sheets}});
  }
  return manifest;
}

std::string all_passes(const KernelGraph& graph) {
  std::string code =
      "// The fragment shaders of a network, written by texelnet. Put your #version line and\n"
      "// \"#define PASS k\" before this file. The manifest tells how to run them.\n";
  for (int number = 0; const Kernel& kernel : graph.kernels()) {
    const Block block = fragment_block(graph, kernel, most_targets);
    code += fmt::format("\n#if PASS == {}\n{}#endif\n", number++,
                        write_kernel(graph, kernel, Host::fragment, block).source);
  }
  return code;
}

/// In mpv's postfix notation, which has no negative numbers, and no rounding but that of a float
/// which is too large for a fraction.
std::string mpv_size(const graph::Extent& extent, std::string_view side, int panels) {
  const SizeRule rule = SizeRule::fit(extent);
  return fmt::format("HOOKED.{} {} * {} {} 12582912 + 12582912 - {} * {} + {} *", side, rule.scale,
                     std::abs(rule.offset), rule.offset < 0 ? '-' : '+', rule.factor, rule.extra,
                     panels);
}

std::string mpv_hook(const KernelGraph& graph, const Kernel& kernel, std::string_view weights) {
  std::string code =
      fmt::format("//!HOOK MAIN\n//!DESC texelnet: {} {}\n//!BIND HOOKED\n//!BIND {}\n",
                  name(graph.pass(kernel.first_pass).operation), kernel.first_pass + 1, weights);
  for (const int plane : kernel.reads) {
    if (plane != 0) code += fmt::format("//!BIND PLANE{}\n", plane);
  }
  const bool is_last = kernel.plane == graph.graph().output();
  if (!is_last) code += fmt::format("//!SAVE PLANE{}\n//!COMPONENTS 4\n", kernel.plane);
  const int sheets = graph.sheets(kernel.plane);
  const int across = panels_across(sheets);
  return code +
         fmt::format(
             "//!WIDTH {}\n//!HEIGHT {}\n#define WEIGHT_TEXTURE {}\n#define IS_PICTURE {}\n{}\n",
             mpv_size(graph.width(kernel.plane), "w", across),
             mpv_size(graph.height(kernel.plane), "h", divide_up(sheets, across)), weights, is_last,
             write_kernel(graph, kernel, Host::mpv, fragment_block(graph, kernel, 1)).source);
}

/// Zeros fill the last group of three bytes.
std::string base64_digits(std::string_view bytes) {
  constexpr std::string_view alphabet =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string digits;
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    unsigned group = 0;
    for (const std::size_t at : {i, i + 1, i + 2})
      group = group << 8 | (at < bytes.size() ? std::uint8_t(bytes[at]) : 0U);
    for (const int shift : {18, 12, 6, 0}) digits += alphabet[group >> shift & 63];
  }
  return digits;
}

}  // namespace

GlslPasses export_glsl_passes(const mlp::GraphModel& model) {
  const KernelGraph graph(mlp::any_size_graph(model.graph), most_targets);
  require_portable(graph);
  nlohmann::ordered_json manifest = make_manifest(graph);
  if (model.page) manifest["threshold"] = model.page->threshold;
  return {all_passes(graph), manifest.dump(2) + "\n", std::string(weight_bytes(graph))};
}

std::string export_mpv(const mlp::GraphModel& model) {
  const KernelGraph graph = picture_kernels(model, 1);
  // mpv has one set of names for all its shaders, so two networks' weights must not share one.
  const std::string weights =
      fmt::format("WEIGHTS{:X}", std::hash<std::string_view>()(weight_bytes(graph)));
  std::string code = "// A network as a user shader for mpv, written by texelnet.\n\n";
  for (const Kernel& kernel : graph.kernels()) code += mpv_hook(graph, kernel, weights);
  const auto bytes = std::as_bytes(std::span(graph.weights()));
  return code + fmt::format(
                    "//!TEXTURE {}\n//!SIZE {} {}\n//!FORMAT rgba32f\n//!FILTER NEAREST\n{:02x}\n",
                    weights, KernelGraph::texels_per_row, weight_rows(graph), fmt::join(bytes, ""));
}

std::string export_html(const mlp::GraphModel& model) {
  const KernelGraph graph = picture_kernels(model, most_targets);
  return fmt::format(R"({}<script type="application/json" id="manifest">{}</script>
<script type="text/plain" id="shaders">{}</script>
<script type="text/plain" id="weights">{}</script>
<script>
{}
{}</script>
)",
                     graph_shaders::page_html, make_manifest(graph).dump(), all_passes(graph),
                     base64_digits(weight_bytes(graph)), graph_shaders::run_passes_js,
                     graph_shaders::page_js);
}

}  // namespace texelnet::mlp_gl
