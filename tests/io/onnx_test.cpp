// Importing, fusing and storing graphs. tests/exports/onnx_graphs_test.py compares the operators'
// many forms with ONNX Runtime.

#include "io/model/onnx.h"

#include "graph/fusion.h"
#include "graph/reference.h"
#include "graph/tiling.h"
#include "io/model/foreign_models.h"
#include "io/model/onnx_writer.h"
#include "io/model/safetensors.h"
#include "io/table/npy.h"
#include "support/files.h"
#include "support/graphs.h"

namespace texelnet::io {
namespace {

using Sizes = std::vector<Index>;

Path onnx_fixture(const std::string& name) {
  return test::source_folder() / "tests/fixtures/foreign" / name;
}

/// The values of NAME.in.npy or NAME.want.npy, beside NAME.onnx.
Matrix<float> values_beside(Path model, const std::string& kind) {
  return decode_npy(read_file(model.replace_extension(kind + ".npy"))).values;
}

/// Relative to the largest value that is wanted.
template <class T>
double relative_error(const std::vector<T>& found, const Matrix<float>& wanted) {
  REQUIRE_EQ(std::ssize(found), wanted.size());
  double error = 0;
  double largest = 0;
  for (std::size_t i = 0; const double value : wanted.values()) {
    const double own = std::abs(found[i++] - value);
    error = std::isnan(own) ? HUGE_VAL : std::max(error, own);
    largest = std::max(largest, std::abs(value));
  }
  return error / largest;
}

/// For the picture of tests/fixtures/make_image_network.py.
double error_on_picture(const mlp::GraphModel& model) {
  const Matrix<float> picture = values_beside(onnx_fixture("torch-image.onnx"), "in");
  const graph::Image<double> output =
      graph::run_reference(model.graph, model.input.view(picture.values().data(), {1, 3, 11, 9}));
  std::vector<double> planar(output.values.size());
  const auto view = model.output.view(planar.data(), {1, 2, 22, 18});
  REQUIRE_EQ(std::ssize(planar), 2 * 22 * 18);
  for (Index i = 0; i < std::ssize(planar); ++i) view(i % 2, i / 2 % 22, i / 44) = output.values[i];
  return relative_error(planar, values_beside(onnx_fixture("torch-image.onnx"), "want"));
}

/// Builds a network on an image of four channels.
struct ImageNetwork {
  OnnxWriter writer{{}};

  std::string filled(const Sizes& shape, float value) {
    Index count = 1;
    for (const Index length : shape) count *= length;
    return writer.floats(shape, std::vector(count, value));
  }

  std::string conv(const std::string& x, Index from, Index to, Index pad = 1) {
    return writer.node("Conv", {x, filled({to, from, 3, 3}, 0.1F)}, {{"pads", Sizes(4, pad)}});
  }

  mlp::GraphModel imported(const OnnxWriter::Axes& axes = {"n", 4, "h", "w"}) {
    return std::get<mlp::GraphModel>(decode_onnx(writer.finish(axes, {}), {}));
  }

  /// For example "convolution relu, depth_to_space".
  std::string passes() {
    std::string text;
    const mlp::GraphModel model = imported();
    for (const graph::Pass& pass : model.graph.passes()) {
      text += std::string(text.empty() ? "" : ", ") += name(pass.operation);
      for (const graph::Step& step : pass.steps) text += std::string(" ") += name(step.function);
    }
    return text;
  }
};

std::string refusal_of(const std::string& op, const OnnxWriter::Attributes& attributes,
                       const std::vector<std::vector<float>>& operands = {}) {
  ImageNetwork net;
  std::vector<std::string> inputs{net.conv("input", 4, 4)};
  for (const std::vector<float>& list : operands)
    inputs.push_back(net.writer.floats({std::ssize(list)}, list));
  net.writer.node("Relu", {net.writer.node(op, inputs, attributes)});
  return test::error_of([&] { net.imported(); });
}

}  // namespace

TEST_CASE_TEMPLATE("table networks with any activation, a scaler or an imputer agree", P, GL_PATHS,
                   TRAINING_PATHS) {
  const auto backend = P::open();
  int count = 0;
  for (const Path& file : std::filesystem::directory_iterator(onnx_fixture("tables"))) {
    if (file.extension() != ".onnx") continue;
    INFO(file.filename().string());
    ++count;
    const AnyModel model = import_any_model(file);
    const Matrix<float> rows = values_beside(file, "in");
    std::vector<float> outputs;
    if (const auto* layers = std::get_if<MlpModel>(&model)) {
      const Matrix<float> found = test::run(*backend->load(layers->network), layers->network, rows);
      outputs.assign(found.values().begin(), found.values().end());
    } else {
      const graph::Graph& graph = std::get<mlp::GraphModel>(model).graph;
      const auto cells = graph::ImageView<const float>::interleaved(rows.values().data(),
                                                                    rows.columns(), rows.rows(), 1);
      outputs = graph::run(*backend->load_graph(graph), graph, cells).values;
    }
    CHECK_LE(relative_error(outputs, values_beside(file, "want")), 1e-5);
  }
  CHECK_EQ(count, 16);
}

TEST_CASE("plain layers stay layers, with their labels and columns") {
  using Words = std::vector<std::string>;
  const auto layers = [](const std::string& name) {
    return import_model(onnx_fixture("tables/" + name + ".onnx"));
  };
  CHECK((layers("labels-dates").names.classes == Words{"20240101", "20240102", "20240103"}));
  CHECK((layers("sklearn-named-columns").names.inputs == Words{"u", "v", "w"}));
  CHECK(layers("sklearn-multilabel").names.classes.empty());
  CHECK_EQ(layers("view-of-any-batch").network.shape(), "16-8-3");
  CHECK_EQ(layers("scaled-timestamps").network.shape(), "2-2-8-1");
}

TEST_CASE("a table network may have a skip connection") {
  ImageNetwork net;
  const std::string hidden = net.writer.node("MatMul", {"input", net.filled({2, 2}, 0.5F)});
  net.writer.node("Add", {net.writer.node("Relu", {hidden}), "input"});
  const mlp::GraphModel model = net.imported({"n", 2});
  CHECK(model.takes_rows());
  CHECK_EQ(model.graph.output(), 1);
  const std::array rows{1.0F, 3.0F, -4.0F, 2.0F};
  const auto cells = graph::ImageView<const float>::interleaved(rows.data(), 2, 2, 1);
  CHECK((graph::run_reference(model.graph, cells).values == std::vector<double>{3, 5, -4, 2}));
}

TEST_CASE("PyTorch's network for images gives its own output, in eight passes") {
  const auto model = std::get<mlp::GraphModel>(import_any_model(onnx_fixture("torch-image.onnx")));
  CHECK_EQ(model.graph.output(), 8);
  CHECK_LE(error_on_picture(model), 1e-5);
}

TEST_CASE("normalisation, activations, skips, pads, resizes and concatenations are fused") {
  ImageNetwork net;
  OnnxWriter& w = net.writer;
  const std::string ones = net.filled({4}, 1);
  const std::string padded =
      w.node("Pad", {"input", w.integers({0, 0, 1, 1, 0, 0, 1, 1})}, {{"mode", "edge"}});
  const std::string x =
      w.node("BatchNormalization", {net.conv(padded, 4, 4, 0), ones, ones, ones, ones});
  const std::string skip = w.node("Mul", {x, w.node("Sigmoid", {x})});
  const std::string low =
      w.node("MaxPool", {skip}, {{"kernel_shape", Sizes{2, 2}}, {"strides", Sizes{2, 2}}});
  const std::string up =
      w.node("Resize", {low, "", w.floats({4}, std::array{1.0F, 1.0F, 2.0F, 2.0F})});
  const std::string joined = net.conv(w.node("Concat", {up, skip}, {{"axis", 1}}), 8, 4);
  const std::string wide = net.conv(w.node("Relu", {w.node("Add", {"input", joined})}), 4, 12);
  w.node("Tanh", {w.node("DepthToSpace", {wide}, {{"blocksize", 2}, {"mode", "CRD"}})});
  CHECK_EQ(net.passes(),
           "convolution silu, max_pool, convolution add relu, convolution tanh, depth_to_space");
}

TEST_CASE("an offset before a zero border is not folded into the weights") {
  ImageNetwork net;
  net.conv(net.writer.node("Sub", {"input", net.writer.scalar(0.5F)}), 4, 4);
  CHECK_EQ(net.passes(), "copy add, convolution");
}

TEST_CASE("fusing a random graph keeps its values") {
  for (int seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    const graph::Graph graph = test::random_graph(seed);
    const graph::Image<float> input = test::make_image(graph.channels(0), 9, 8);
    const std::vector<double> wanted = graph::run_reference(graph, input.view()).values;
    CHECK(std::ranges::equal(graph::run_reference(fused(graph), input.view()).values, wanted,
                             [](double a, double b) { return std::abs(a - b) < 1e-4; }));
  }
}

TEST_CASE("a refusal names the operator, the node and the form") {
  using test::check_mentions;
  check_mentions(refusal_of("LRN", {}), R"("LRN" is not supported, in the node "value2")");
  check_mentions(refusal_of("Resize", {{"mode", "cubic"}}, {{}, {1, 1, 2, 2}}),
                 R"("Resize" is not supported with the mode "cubic", in the node "value2")");
  check_mentions(refusal_of("Pad", {}, {{0, 0, 1, 1, 0, 0, 1, 1}, {3}}), "another value than zero");
  check_mentions(refusal_of("Softmax", {{"axis", 3}}), "across an image");
  check_mentions(refusal_of("Add", {}, {{1, 2, 3}}), "differs from row to row, or from cell");
  check_mentions(refusal_of("Reshape", {}, {{1, 4, 2, -1}}), "does not follow the axes");
  check_mentions(refusal_of("Floor", {}), "on anything but constants");
}

TEST_CASE("a graph comes back from its file and from ONNX, with its page section") {
  for (int seed = 0; seed < 30; ++seed) {
    const mlp::GraphModel model{test::random_graph(seed), mlp::Layout::nhwc()};
    CHECK((std::get<mlp::GraphModel>(decode_any_model(encode_model(model))) == model));
  }
  auto model = std::get<mlp::GraphModel>(import_any_model(onnx_fixture("torch-image.onnx")));
  model.page = {0.25F};
  CHECK((std::get<mlp::GraphModel>(decode_any_model(encode_model(model))) == model));
  const auto back = std::get<mlp::GraphModel>(decode_onnx(encode_onnx(model), {}));
  CHECK((back.page == model.page));
  CHECK_LE(error_on_picture(back), 1e-5);
}

TEST_CASE("a model of format version 3 opens, and a damaged one names its cause") {
  const Path stored = test::source_folder() / "tests/fixtures/stored/mlp-3.safetensors";
  CHECK_LE(error_on_picture(std::get<mlp::GraphModel>(read_any_model(stored))), 1e-5);

  const auto error_with = [&](const std::string& key, std::string_view old, std::string_view put) {
    Safetensors file = decode_safetensors(read_file(stored));
    std::string& text = file.metadata[key];
    text.replace(text.find(old), old.size(), put);
    return test::error_of([&] { decode_any_model(encode_safetensors(file)); });
  };
  using test::check_mentions;
  check_mentions(error_with("passes", "silu", "mish"), "\"mish\"");
  check_mentions(error_with("passes", "\"inputs\":[0]", "\"inputs\":[5]"), "does not exist yet");
  check_mentions(error_with("passes", "\"block\":1", "\"block\":1e30"), "impossible number");
  check_mentions(error_with("passes", "\"leaky_relu\"", "\"relu\""), "its passes use");
  check_mentions(error_with("passes", "]", ""), "is damaged");
  check_mentions(error_with("channels", "3", "4"), "wrong number of weights");
  check_mentions(error_with("input_layout", "nchw", "ncww"), "is no layout");
  check_mentions(error_with("input_layout", "nchw", "nc"), "must not mix its rows");
}

}  // namespace texelnet::io
