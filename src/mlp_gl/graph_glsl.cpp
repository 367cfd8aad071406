#include "mlp_gl/graph_glsl.h"

#include <fmt/core.h>

#include <algorithm>

#include "embedded/graph_shaders.h"
#include "mlp_gl/graph_expressions.h"
#include "mlp_gl/kernel_code.h"

namespace texelnet::mlp_gl {
namespace {

using graph::Operation;

class KernelWriter {
 public:
  KernelWriter(const KernelGraph& graph, const Kernel& kernel, Host host, const Block& block,
               const Placement* placement)
      : graph_(graph),
        kernel_(kernel),
        head_(graph.pass(kernel.first_pass)),
        host_(host),
        block_(block),
        placement_(placement),
        code_(graph, kernel, host, placement) {}

  KernelShader write() {
    write_constants();
    code_.append(graph_shaders::functions_glsl);
    code_.append(graph_shaders::block_glsl);
    for (const int plane : kernel_.reads) code_.write_plane(plane);
    write_operation();
    write_passes();
    code_.append(host_ == Host::compute    ? graph_shaders::compute_main_glsl
                 : host_ == Host::fragment ? graph_shaders::fragment_main_glsl
                                           : graph_shaders::mpv_main_glsl);
    return code_.finish();
  }

 private:
  void write_constants() {
    const int results = kernel_.is_chain() ? graph_.sheets(kernel_.plane) : block_.sheets;
    const bool mixes = head_.operation == Operation::convolution;
    code_.line("const int CELLS = {}, SHEETS = {}, RESULTS = {};", block_.cells, block_.sheets,
               results);
    code_.append(unrolling_macro("EACH_CELL", "c", block_.cells) +
                 unrolling_macro("EACH_SHEET", "s", block_.sheets) +
                 unrolling_macro("EACH_RESULT", "s", results) +
                 unrolling_macro(
                     "EACH_LANE", "i",
                     std::min(4, mixes ? graph_.graph().input_channels(head_) : head_.channels)));
    code_.define("ORIGIN", code_.origin(kernel_.plane));
    code_.define("SIZE", code_.size(kernel_.plane));
    code_.define("RESULT_SHEETS", code_.variable(graph_.sheets(kernel_.plane)));
    code_.define("OUTPUT_SHEETS", code_.variable(divide_up(head_.channels, 4)));
    code_.define("INPUT_SHEETS", code_.variable(graph_.input_sheets(head_)));
    code_.define("BIASES", code_.variable(graph_.first_texel(kernel_.first_pass)));
    code_.line("#define WEIGHTS (BIASES + {} * OUTPUT_SHEETS)", 1 + head_.steps.size());
    switch (host_) {
      case Host::compute:
        code_.line("layout(local_size_x = {}, local_size_y = {}, local_size_z = {}) in;",
                   block_.threads.x, block_.threads.y, block_.threads.z);
        code_.line("const ivec2 TILE = {};", pair_glsl(block_.tile().x, block_.tile().y));
        code_.define("TILED", int(block_.is_tiled()));
        code_.define("RESULT_OFFSET", code_.variable(placement_->offsets.at(kernel_.plane)));
        break;
      case Host::fragment: code_.define("LAYERS", most_layers); break;
      case Host::mpv:
        code_.define("PANELS_ACROSS", panels_across(graph_.sheets(kernel_.plane)));
        break;
    }
  }

  void write_window() {
    const auto& [x, y] = std::tie(head_.x, head_.y);
    code_.line("const ivec2 TAPS = {}, STRIDE = {}, DILATION = {};", pair_glsl(x.taps, y.taps),
               pair_glsl(x.stride, y.stride), pair_glsl(x.dilation, y.dilation));
    code_.line("const bool ZERO_BORDER = {}, REFLECTS = {};", head_.border == graph::Border::zero,
               head_.border == graph::Border::reflect);
    code_.define("START", code_.constant(x.start, y.start));
    code_.define("INPUT_SIZE", code_.variable(head_.inputs[0].x.length, head_.inputs[0].y.length));
    // A compute shader may have too few invocations to hide the wait for one load after another.
    code_.append(host_ == Host::compute && x.taps <= 16
                     ? unrolling_macro("EACH_TAP_COLUMN", "column", x.taps)
                     : "#define EACH_TAP_COLUMN(body) "
                       "for (int column = 0; column < TAPS.x; ++column) { body }\n");
    code_.append(graph_shaders::taps_glsl);
  }

  void write_convolution() {
    if (placement_ == nullptr && suits_literals(graph_, kernel_)) {
      code_.append(literal_convolution(graph_, kernel_, block_.sheets));
      return;
    }
    if (!block_.is_tiled()) {
      code_.append(graph_shaders::convolution_glsl);
      return;
    }
    const int threads = block_.threads.x * block_.threads.y * block_.threads.z;
    const int window_loads = divide_up(block_.window_texels(head_), threads);
    const int filter_loads = divide_up(block_.filter_texels(head_), threads);
    code_.line("const int DEPTH = {}, WINDOW_LOADS = {}, FILTER_LOADS = {};", block_.depth,
               window_loads, filter_loads);
    // As a uniform, this keeps the compiler from unrolling a loop whose body is long already.
    code_.define("TAP_COLUMNS", head_.x.taps == 1 ? "1" : code_.variable(head_.x.taps));
    code_.append(unrolling_macro("EACH_WINDOW_LOAD", "k", window_loads) +
                 unrolling_macro("EACH_FILTER_LOAD", "k", filter_loads) +
                 unrolling_macro("EACH_TAP_ROW", "row", head_.y.taps));
    code_.append(graph_shaders::tiled_convolution_glsl);
  }

  /// Of two halves, the first goes down the columns, and the second along the row that it leaves.
  void write_mean() {
    const bool down = kernel_.is_first_half || (head_.height == 1 && head_.width != 1);
    code_.define("AXIS", pair_glsl(int(!down), int(down)));
    if (!down && head_.width != 1) {
      code_.line("const ivec2 FIRST = ivec2(0), COUNT = ivec2(1);");
    } else if (placement_ == nullptr) {
      code_.define("FIRST", "ivec2(0)");
      code_.define("COUNT", code_.variable(head_.inputs[0].x.length, head_.inputs[0].y.length));
    } else {
      const Rect& reduced = planned_pass(placement_->plan, kernel_.first_pass).reduced;
      code_.define("FIRST", code_.variable(reduced.x, reduced.y));
      code_.define("COUNT", code_.variable(reduced.width, reduced.height));
    }
    code_.append(graph_shaders::mean_glsl);
  }

  /// Defines `operate`, which fills `values`.
  void write_operation() {
    const int halfway = graph_.halfway_plane(kernel_.first_pass);
    if (kernel_.reads == std::vector{halfway}) {
      code_.define("read_inputs", code_.stored(halfway));
    } else {
      code_.write_inputs(head_);
    }
    if (head_.operation <= Operation::copy) write_window();
    switch (head_.operation) {
      case Operation::convolution: return write_convolution();
      case Operation::depthwise: code_.append(graph_shaders::depthwise_glsl); break;
      case Operation::max_pool:
      case Operation::mean_pool:
      case Operation::copy:
        code_.define("TAKES_LARGEST", head_.operation == Operation::max_pool);
        code_.append(graph_shaders::pool_glsl);
        break;
      case Operation::reduce_mean: write_mean(); break;
      case Operation::depth_to_space:
        code_.line("const int CHANNELS = {}, BLOCK = {};", head_.channels, head_.block);
        code_.append(graph_shaders::depth_to_space_glsl);
        break;
      case Operation::softmax:
      case Operation::log_softmax:
        code_.define("CHANNELS", code_.variable(head_.channels));
        code_.define("TOTALS", code_.stored(halfway));
        code_.define("TAKES_LOGARITHM", head_.operation == Operation::log_softmax);
        code_.append(kernel_.is_first_half ? graph_shaders::softmax_totals_glsl
                                           : graph_shaders::softmax_glsl);
        break;
    }
    code_.append(graph_shaders::each_value_glsl);
  }

  /// The values of one pass of the kernel, in registers.
  struct Registers {
    std::string array;
    int sheets;
    std::string biases, pass_sheets;  ///< expressions for its first texel, and for all its sheets

    std::string value(int sheet) const {
      return fmt::format("{}[c * {} + {}]", array, sheets, sheet);
    }
  };

  /// Returns the statements, and writes the functions that they call.
  std::string steps(const graph::Pass& pass, const Registers& own) {
    std::string body;
    for (int number = 1; const graph::Step& step : pass.steps) {
      const std::string read = step.input ? code_.write_read(*step.input) : "";
      for (int s = 0; s < own.sheets; ++s) {
        const std::string sheet =
            kernel_.is_chain() ? std::to_string(s) : fmt::format("output_sheet({})", s);
        std::string operand;
        if (!step.constants.empty()) {
          operand = fmt::format(" vec4 y = weight({} + {} * {} + {});", own.biases, number,
                                own.pass_sheets, sheet);
        } else if (step.input && graph_.channels(step.input->plane) == 1) {
          operand = fmt::format(" vec4 y = {}(0, cells[c]).xxxx;", read);
        } else if (step.input) {
          operand = fmt::format(" vec4 y = {}({}, cells[c]);", read, sheet);
        }
        body += fmt::format("  EACH_CELL(vec4 x = {0};{1} {0} = {2};)\n", own.value(s), operand,
                            function_glsl(step.function));
      }
      ++number;
    }
    return body;
  }

  static std::string product(const graph::Pass& pass, int inputs, const Registers& from,
                             const Registers& to) {
    std::string body = fmt::format("  vec4 {}[CELLS * {}];\n", to.array, to.sheets);
    const Index weights = to.sheets * (1 + std::ssize(pass.steps));
    for (int s = 0; s < to.sheets; ++s) {
      body += fmt::format("  w = weight({} + {}); EACH_CELL({} = w;)\n", to.biases, s, to.value(s));
      for (int i = 0; i < inputs; ++i) {
        body += fmt::format("  w = weight({} + {}); EACH_CELL({} += w * {}[{}];)\n", to.biases,
                            weights + Index{4} * (i / 4 * to.sheets + s) + i % 4, to.value(s),
                            from.value(i / 4), i % 4);
      }
    }
    return body;
  }

  /// Defines `run_kernel`, which fills `results`.
  void write_passes() {
    Registers last{"values", block_.sheets, "BIASES", "OUTPUT_SHEETS"};
    std::string body = kernel_.is_first_half ? "" : steps(head_, last);
    for (int number = kernel_.first_pass + 1; number <= kernel_.last_pass; ++number) {
      const int sheets = graph_.sheets(number + 1);
      Registers next{fmt::format("values{}", number - kernel_.first_pass), sheets,
                     code_.variable(graph_.first_texel(number)), std::to_string(sheets)};
      body += product(graph_.pass(number), graph_.channels(number), last, next);
      body += steps(graph_.pass(number), next);
      last = std::move(next);
    }
    std::string result = fmt::format("{}[c * RESULTS + s]", last.array);
    if (const int channels = graph_.channels(kernel_.plane); channels % 4 != 0) {
      result = fmt::format("only_channels({}, {} - 4 * (first_sheet + s))", result,
                           code_.variable(channels));
    }
    code_.line("void run_kernel() {{\n  operate();\n{}{}", kernel_.is_chain() ? "  vec4 w;\n" : "",
               body);
    code_.line("  EACH_RESULT(EACH_CELL(results[c * RESULTS + s] = {};))\n}}", result);
  }

  const KernelGraph& graph_;
  const Kernel& kernel_;
  const graph::Pass& head_;
  Host host_;
  const Block& block_;
  const Placement* placement_;
  KernelCode code_;
};

}  // namespace

int panels_across(int sheets) { return int(std::ceil(std::sqrt(sheets))); }

int Block::window_texels(const graph::Pass& pass) const {
  const auto span = [](int count, const graph::Window& window) {
    return Index{count - 1} * window.stride + Index{window.taps - 1} * window.dilation + 1;
  };
  const Index pitch = round_up(span(tile().x, pass.x), pass.x.stride);
  return int(std::min(depth * pitch * span(tile().y, pass.y), Index{1} << 24));
}

int Block::filter_texels(const graph::Pass& pass) const {
  return int(
      std::min(Index{4} * depth * pass.x.taps * pass.y.taps * sheets * threads.z, Index{1} << 24));
}

Block fragment_block(const KernelGraph& graph, const Kernel& kernel, int targets) {
  const graph::Pass& head = graph.pass(kernel.first_pass);
  if (kernel.is_chain()) return {.sheets = divide_up(head.channels, 4)};
  // But for a convolution, each sheet has a loop of its own, and llvmpipe limits their sum.
  const bool loops_long =
      head.operation == Operation::reduce_mean ||
      (head.operation != Operation::convolution && head.x.taps * head.y.taps > 2048);
  return {.sheets = loops_long ? 1 : std::min(targets, graph.sheets(kernel.plane))};
}

KernelShader write_kernel(const KernelGraph& graph, const Kernel& kernel, Host host,
                          const Block& block, const Placement* placement) {
  return KernelWriter(graph, kernel, host, block, placement).write();
}

}  // namespace texelnet::mlp_gl
