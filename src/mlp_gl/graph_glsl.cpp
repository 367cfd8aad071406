#include "mlp_gl/graph_glsl.h"

#include <fmt/core.h>

#include <algorithm>

#include "embedded/graph_shaders.h"
#include "mlp_gl/graph_expressions.h"

namespace texelnet::mlp_gl {
namespace {

using graph::Extent;
using graph::Operation;

std::string pair_glsl(int x, int y) { return fmt::format("ivec2({}, {})", x, y); }

class KernelWriter {
 public:
  KernelWriter(const KernelGraph& graph, const Kernel& kernel, Host host, const Block& block,
               const Placement* placement)
      : graph_(graph),
        kernel_(kernel),
        head_(graph.pass(kernel.first_pass)),
        host_(host),
        block_(block),
        placement_(placement) {}

  KernelShader write() {
    write_constants();
    code_ += graph_shaders::functions_glsl;
    code_ += graph_shaders::block_glsl;
    for (const int plane : kernel_.reads) write_plane(plane);
    write_operation();
    write_passes();
    code_ += host_ == Host::compute    ? graph_shaders::compute_main_glsl
             : host_ == Host::fragment ? graph_shaders::fragment_main_glsl
                                       : graph_shaders::mpv_main_glsl;
    return {declarations() + code_, std::move(numbers_)};
  }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> form, Values&&... values) {
    code_ += fmt::format(form, std::forward<Values>(values)...) + "\n";
  }
  void define(std::string_view name, const auto& value) { line("#define {} {}", name, value); }

  /// Numbers that differ between passes or plans. Only exports have them in their code.
  std::string variable(Index x, Index y) {
    if (placement_ == nullptr) return pair_glsl(int(x), int(y));
    numbers_.emplace_back(x, y);
    return fmt::format("numbers[{}]", numbers_.size() - 1);
  }
  std::string variable(Index x) {
    return placement_ == nullptr ? std::to_string(x) : variable(x, 0) + ".x";
  }

  std::string variable(const Extent& x, const Extent& y) {
    if (placement_ != nullptr) {
      const graph::PlannedPlane& input = placement_->plan.planes[0];
      return variable(x.evaluate(input.width, input.height), y.evaluate(input.width, input.height));
    }
    const std::string value = fmt::format("ivec2({}, {})", extent_glsl(x), extent_glsl(y));
    auto known = std::ranges::find(derived_, value);
    if (known == derived_.end()) known = derived_.insert(known, value);
    return fmt::format("numbers[{}]", known - derived_.begin());
  }

  /// Numbers that are worth a program of their own, if they do not depend on the size.
  std::string constant(const Extent& x, const Extent& y) {
    if (!x.constant() || !y.constant()) return variable(x, y);
    return pair_glsl(x.evaluate(1, 1), y.evaluate(1, 1));
  }

  std::string origin(int plane) {
    const Rect region = placement_ == nullptr ? Rect{} : graph_.region(placement_->plan, plane);
    return variable(region.x, region.y);
  }

  std::string size(int plane) {
    if (placement_ == nullptr) return variable(graph_.width(plane), graph_.height(plane));
    const Rect region = graph_.region(placement_->plan, plane);
    return variable(region.width, region.height);
  }

  std::string declarations() const {
    std::string code = "precision highp float;\nprecision highp int;\n";
    if (host_ == Host::compute) {
      code += fmt::format("layout(local_size_x = {}, local_size_y = {}, local_size_z = {}) in;\n{}",
                          block_.threads.x, block_.threads.y, block_.threads.z,
                          graph_shaders::buffer_planes_glsl);
    } else {
      code += host_ == Host::mpv
                  ? "#define WEIGHT_TEXTURE WEIGHTS_OF_NETWORK\n"
                  : "uniform highp sampler2D weights;\n#define WEIGHT_TEXTURE weights\n";
      code += graph_shaders::texture_weights_glsl;
    }
    if (placement_ != nullptr) {
      return code +
             fmt::format("uniform ivec2 numbers[{}];\nvoid derive_sizes() {{}}\n", numbers_.size());
    }
    code += host_ == Host::mpv ? "#define source_size ivec2(HOOKED_size + 0.5)\n"
                               : "uniform ivec2 source_size;\n";
    code += fmt::format("ivec2 numbers[{}];\nvoid derive_sizes() {{\n", derived_.size());
    for (std::size_t i = 0; i < derived_.size(); ++i)
      code += fmt::format("  numbers[{}] = {};\n", i, derived_[i]);
    return code + "}\n";
  }

  void write_constants() {
    const int results = kernel_.is_chain() ? graph_.sheets(kernel_.plane) : block_.sheets;
    const bool mixes = head_.operation == Operation::convolution;
    line("const int CELLS = {}, SHEETS = {}, RESULTS = {};", block_.cells, block_.sheets, results);
    code_ +=
        unrolling_macro("EACH_CELL", "c", block_.cells) +
        unrolling_macro("EACH_SHEET", "s", block_.sheets) +
        unrolling_macro("EACH_RESULT", "s", results) +
        unrolling_macro("EACH_LANE", "i",
                        std::min(4, mixes ? graph_.graph().input_channels(head_) : head_.channels));
    define("ORIGIN", origin(kernel_.plane));
    define("SIZE", size(kernel_.plane));
    define("RESULT_SHEETS", variable(graph_.sheets(kernel_.plane)));
    define("OUTPUT_SHEETS", variable(divide_up(head_.channels, 4)));
    define("INPUT_SHEETS", variable(graph_.input_sheets(head_)));
    define("BIASES", variable(graph_.first_texel(kernel_.first_pass)));
    line("#define WEIGHTS (BIASES + {} * OUTPUT_SHEETS)", 1 + head_.steps.size());
    switch (host_) {
      case Host::compute:
        line("const ivec2 TILE = {};", pair_glsl(block_.tile().x, block_.tile().y));
        define("TILED", int(block_.tiled));
        define("RESULT_OFFSET", variable(placement_->offsets.at(kernel_.plane)));
        break;
      case Host::fragment: define("LAYERS", most_layers); break;
      case Host::mpv: define("PANELS_ACROSS", panels_across(graph_.sheets(kernel_.plane))); break;
    }
  }

  /// The expression for the texel of `sheet` that is stored `at`, in a plane of this `size`.
  std::string texel(int plane, int number) {
    const int sheets = graph_.sheets(plane);
    if (host_ == Host::compute) {
      return fmt::format("read_planes[{} + index_in_plane(sheet, at, size)]",
                         variable(placement_->offsets.at(plane)));
    }
    if (host_ == Host::mpv && plane == 0)
      return "vec4(HOOKED_tex((vec2(at) + 0.5) * HOOKED_pt).rgb, 0.0)";
    if (host_ == Host::mpv) {
      return fmt::format("texelFetch(PLANE{0}_raw, at + size * ivec2(sheet % {1}, sheet / {1}), 0)",
                         plane, panels_across(sheets));
    }
    const bool is_plain = placement_ == nullptr && plane == 0 && sheets == 1;
    line("uniform highp sampler2D{} plane{};", is_plain ? "" : "Array", number);
    if (is_plain) {
      return fmt::format("only_channels(texelFetch(plane{}, at, 0), {})", number,
                         graph_.channels(0));
    }
    return fmt::format("texelFetch(plane{}, ivec3({}), 0)", number,
                       sheets > most_layers ? "at.x, at.y + sheet / LAYERS * size.y, sheet % LAYERS"
                                            : "at, sheet");
  }

  /// The function that gives a plane's nearest stored cell.
  std::string stored(int plane) const {
    return fmt::format("stored{}", std::ranges::find(kernel_.reads, plane) - kernel_.reads.begin());
  }

  void write_plane(int plane) {
    const std::string value =
        texel(plane, int(std::ranges::find(kernel_.reads, plane) - kernel_.reads.begin()));
    line("vec4 {}(int sheet, ivec2 cell) {{", stored(plane));
    line("  ivec2 size = {};", size(plane));
    line("  ivec2 at = clamp(cell - {}, ivec2(0), size - 1);", origin(plane));
    line("  return {};\n}}", value);
  }

  /// Returns the name of a function that gives a cell of the resampled plane.
  std::string write_read(const graph::Input& input) {
    const auto is_identity = [](const graph::Resampling& axis) {
      return axis.scale == axis.divisor && axis.offset == 0;
    };
    if (is_identity(input.x) && is_identity(input.y)) return stored(input.plane);
    std::string name = fmt::format("resampled{}", resamplings_++);
    line("vec4 {}(int sheet, ivec2 cell) {{", name);
    line("  ivec2 scale = {};", constant(input.x.scale, input.y.scale));
    line("  ivec2 divisor = {};", constant(input.x.divisor, input.y.divisor));
    line("  ivec2 position = max(scale * cell + {}, 0), at = position / divisor;",
         constant(input.x.offset, input.y.offset));
    if (input.filter == graph::Filter::nearest) {
      line("  return {}(sheet, at);\n}}", stored(input.plane));
    } else {
      line(R"(  vec2 share = vec2(position - at * divisor) / vec2(divisor);
  return mix(mix({0}(sheet, at), {0}(sheet, at + ivec2(1, 0)), share.x),
             mix({0}(sheet, at + ivec2(0, 1)), {0}(sheet, at + 1), share.x), share.y);
}})",
           stored(input.plane));
    }
    return name;
  }

  /// Defines `read_inputs`, which gives a sheet of the inputs' concatenation.
  void write_inputs() {
    const bool share_a_sheet = graph_.input_sheets(head_) == 1;
    std::string value;
    int before = 0;  // sheets, or lanes of the one sheet
    for (const graph::Input& input : head_.inputs) {
      const std::string read = write_read(input);
      const bool is_last = &input == &head_.inputs.back();
      if (share_a_sheet) {  // The lanes that a plane does not use are zero.
        value +=
            fmt::format("{}(0, cell).{}{}", read,
                        std::string_view("xyzwxyzw").substr(4 - before, 4), is_last ? "" : " + ");
        before += graph_.channels(input.plane);
      } else {
        const std::string own = fmt::format("{}(sheet - {}, cell)", read, before);
        before += graph_.sheets(input.plane);
        value += is_last ? own : fmt::format("sheet < {} ? {} : ", before, own);
      }
    }
    line("vec4 read_inputs(int sheet, ivec2 cell) {{ return {}; }}", value);
  }

  void write_window() {
    const auto& [x, y] = std::tie(head_.x, head_.y);
    line("const ivec2 TAPS = {}, STRIDE = {}, DILATION = {};", pair_glsl(x.taps, y.taps),
         pair_glsl(x.stride, y.stride), pair_glsl(x.dilation, y.dilation));
    line("const bool ZERO_BORDER = {}, REFLECTS = {};", head_.border == graph::Border::zero,
         head_.border == graph::Border::reflect);
    define("START", constant(x.start, y.start));
    define("INPUT_SIZE", variable(head_.inputs[0].x.length, head_.inputs[0].y.length));
    code_ += graph_shaders::taps_glsl;
  }

  void write_convolution() {
    if (!block_.tiled) {
      code_ += graph_shaders::convolution_glsl;
      return;
    }
    const int threads = block_.threads.x * block_.threads.y * block_.threads.z;
    const int window_loads = divide_up(block_.window_texels(head_), threads);
    const int filter_loads = divide_up(block_.filter_texels(head_), threads);
    line("const int WINDOW_LOADS = {}, FILTER_LOADS = {};", window_loads, filter_loads);
    // As a uniform, this keeps the compiler from unrolling a loop whose body is long already.
    define("TAP_COLUMNS", variable(head_.x.taps));
    code_ += unrolling_macro("EACH_WINDOW_LOAD", "k", window_loads) +
             unrolling_macro("EACH_FILTER_LOAD", "k", filter_loads) +
             unrolling_macro("EACH_TAP_ROW", "row", head_.y.taps);
    code_ += graph_shaders::tiled_convolution_glsl;
  }

  /// Of two halves, the first goes down the columns, and the second along the row that it leaves.
  void write_mean() {
    const bool down = kernel_.is_first_half || (head_.height == 1 && head_.width != 1);
    define("AXIS", pair_glsl(int(!down), int(down)));
    if (!down && head_.width != 1) {
      line("const ivec2 FIRST = ivec2(0), COUNT = ivec2(1);");
    } else if (placement_ == nullptr) {
      define("FIRST", "ivec2(0)");
      define("COUNT", variable(head_.inputs[0].x.length, head_.inputs[0].y.length));
    } else {
      const Rect& reduced = planned_pass(placement_->plan, kernel_.first_pass).reduced;
      define("FIRST", variable(reduced.x, reduced.y));
      define("COUNT", variable(reduced.width, reduced.height));
    }
    code_ += graph_shaders::mean_glsl;
  }

  /// Defines `operate`, which fills `values`.
  void write_operation() {
    const int halfway = graph_.halfway_plane(kernel_.first_pass);
    if (kernel_.reads == std::vector{halfway}) {
      define("read_inputs", stored(halfway));
    } else {
      write_inputs();
    }
    if (head_.operation <= Operation::copy) write_window();
    switch (head_.operation) {
      case Operation::convolution: return write_convolution();
      case Operation::depthwise: code_ += graph_shaders::depthwise_glsl; break;
      case Operation::max_pool:
      case Operation::mean_pool:
      case Operation::copy:
        define("TAKES_LARGEST", head_.operation == Operation::max_pool);
        code_ += graph_shaders::pool_glsl;
        break;
      case Operation::reduce_mean: write_mean(); break;
      case Operation::depth_to_space:
        line("const int CHANNELS = {}, BLOCK = {};", head_.channels, head_.block);
        code_ += graph_shaders::depth_to_space_glsl;
        break;
      case Operation::softmax:
      case Operation::log_softmax:
        define("CHANNELS", variable(head_.channels));
        define("TOTALS", stored(halfway));
        define("TAKES_LOGARITHM", head_.operation == Operation::log_softmax);
        code_ += kernel_.is_first_half ? graph_shaders::softmax_totals_glsl
                                       : graph_shaders::softmax_glsl;
        break;
    }
    code_ += graph_shaders::each_value_glsl;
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
      const std::string read = step.input ? write_read(*step.input) : "";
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
                     variable(graph_.first_texel(number)), std::to_string(sheets)};
      body += product(graph_.pass(number), graph_.channels(number), last, next);
      body += steps(graph_.pass(number), next);
      last = std::move(next);
    }
    std::string result = fmt::format("{}[c * RESULTS + s]", last.array);
    if (const int channels = graph_.channels(kernel_.plane); channels % 4 != 0) {
      result =
          fmt::format("only_channels({}, {} - 4 * (first_sheet + s))", result, variable(channels));
    }
    line("void run_kernel() {{\n  operate();\n{}{}", kernel_.is_chain() ? "  vec4 w;\n" : "", body);
    line("  EACH_RESULT(EACH_CELL(results[c * RESULTS + s] = {};))\n}}", result);
  }

  const KernelGraph& graph_;
  const Kernel& kernel_;
  const graph::Pass& head_;
  Host host_;
  const Block& block_;
  const Placement* placement_;
  std::string code_;
  std::vector<glm::ivec2> numbers_;
  std::vector<std::string> derived_;  ///< in an export, the expressions for `numbers`
  int resamplings_ = 0;
};

}  // namespace

int panels_across(int sheets) { return int(std::ceil(std::sqrt(sheets))); }

int Block::window_texels(const graph::Pass& pass) const {
  const auto span = [](int count, const graph::Window& window) {
    return Index{count - 1} * window.stride + Index{window.taps - 1} * window.dilation + 1;
  };
  const Index pitch = round_up(span(tile().x, pass.x), pass.x.stride);
  return int(std::min(pitch * span(tile().y, pass.y), Index{1} << 24));
}

int Block::filter_texels(const graph::Pass& pass) const {
  return pass.x.taps * pass.y.taps * 4 * sheets * threads.z;
}

Block fragment_block(const KernelGraph& graph, const Kernel& kernel, int targets) {
  const graph::Pass& head = graph.pass(kernel.first_pass);
  if (kernel.is_chain()) return {.sheets = divide_up(head.channels, 4)};
  // But for a convolution, each sheet has a loop of its own, and llvmpipe limits their sum.
  const bool loops_long =
      head.operation == Operation::reduce_mean ||
      (head.operation != Operation::convolution && head.x.taps * head.y.taps > 4096);
  return {.sheets = loops_long ? 1 : std::min(targets, graph.sheets(kernel.plane))};
}

KernelShader write_kernel(const KernelGraph& graph, const Kernel& kernel, Host host,
                          const Block& block, const Placement* placement) {
  return KernelWriter(graph, kernel, host, block, placement).write();
}

}  // namespace texelnet::mlp_gl
