#include "graph/tiling.h"
#include "support/graphs.h"

namespace texelnet {
namespace {

/// Builds the networks that the CUDA engine has fast paths for.
class ConvolutionNetwork {
 public:
  explicit ConvolutionNetwork(int inputs, std::uint64_t seed = 1) : graph_(inputs), random_(seed) {}

  const graph::Graph& graph() const { return graph_; }

  /// Of the last plane, padded to keep its size. Its values stay near 1, times `gain`.
  graph::Pass pass(int channels, int taps, int stride = 1, float gain = 1) {
    const int plane = graph_.output();
    const auto reduced = [&](const graph::Extent& size) { return (size / stride).ceil(); };
    const int start = -(taps / 2);
    const graph::Window window{taps, stride, 1, start};
    graph::Pass made{graph::Operation::convolution,
                     channels,
                     reduced(graph_.width(plane)),
                     reduced(graph_.height(plane)),
                     {graph_.whole(plane)},
                     window,
                     window};
    draw_weights(made, gain);
    return made;
  }

  void draw_weights(graph::Pass& pass, float gain = 1) {
    const Index fan_in = Index{pass.x.taps} * pass.y.taps * graph_.input_channels(pass);
    const float bound = gain * std::sqrt(4 / float(fan_in));
    pass.weights.resize(pass.channels * fan_in);
    pass.biases.resize(pass.channels);
    for (float& weight : pass.weights) weight = random_.uniform(-bound, bound);
    for (float& bias : pass.biases) bias = random_.uniform(-0.3F, 0.3F);
  }

  int add(graph::Pass pass, std::vector<graph::Step> steps = {{graph::Function::relu}}) {
    pass.steps = std::move(steps);
    return graph_.add(std::move(pass));
  }

  graph::Step skip(int plane) const { return {graph::Function::add, {}, graph_.whole(plane)}; }

  /// A plane at twice its size, cut to the size of another.
  graph::Input doubled(int plane, int like) const {
    return {plane, {graph_.width(like), 1, 0, 2}, {graph_.height(like), 1, 0, 2}};
  }

  void check(mlp::Backend& backend, Index width, Index height) const {
    test::check_graph(backend, graph_, test::make_image(graph_.channels(0), width, height));
  }

 private:
  graph::Graph graph_;
  Random random_;
};

#define CUDA_PATHS test::CudaFp32, test::CudaFp16

TEST_CASE_TEMPLATE("random graphs on CUDA agree with the reference", P, CUDA_PATHS) {
  test::check_random_graphs(*P::open(), 150);
}

TEST_CASE_TEMPLATE("chains of convolutions keep their borders on chip", P, CUDA_PATHS) {
  const auto backend = P::open();
  for (int seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    Random random(seed, 3);
    const auto pick = [&](std::vector<int> values) { return values[random.below(values.size())]; };
    ConvolutionNetwork network(pick({1, 3, 8, 21}), seed);
    for (int count = pick({2, 3, 8}); count > 0; --count) {
      graph::Pass pass = network.pass(pick({3, 8, 12, 16, 16, 40}), pick({1, 1, 2, 3, 3, 5}),
                                      pick({1, 1, 1, 1, 2}));
      pass.border = graph::Border(pick({0, 0, 0, 0, 1}));
      pass.x.dilation = pick({1, 1, 2});
      pass.y.dilation = pick({1, 1, 1, 2});
      network.add(pass, {{graph::Function(pick({0, 2, 3}))}});
    }
    network.check(*backend, 70 + seed, 41 + seed % 4);
  }
}

TEST_CASE_TEMPLATE("a U-Net with added and concatenated skips", P, CUDA_PATHS) {
  ConvolutionNetwork network(3);
  network.add(network.pass(16, 5, 2));
  const int fine = network.add(network.pass(16, 3));
  network.add(network.pass(96, 3, 2));
  const int coarse = network.add(network.pass(96, 3));
  graph::Pass joined = network.pass(16, 3);
  joined.inputs = {network.doubled(coarse, fine), network.graph().whole(fine)};
  std::tie(joined.width, joined.height) =
      std::pair(network.graph().width(fine), network.graph().height(fine));
  network.draw_weights(joined);
  network.add(joined, {network.skip(fine)});
  network.add(network.pass(16, 3, 2));
  graph::Pass sum{
      graph::Operation::copy, 16, joined.width, joined.height, {network.graph().whole(fine)}};
  network.add(sum, {{graph::Function::add, {}, network.doubled(network.graph().output(), fine)}});
  const int side = network.add(network.pass(16, 3));
  graph::Pass head = network.pass(16, 3);
  head.inputs = {network.graph().whole(0)};
  std::tie(head.width, head.height) = std::pair(graph::Extent::width(), graph::Extent::height());
  network.draw_weights(head);
  network.add(head,
              {{graph::Function::add, {}, network.doubled(side, 0)}, {graph::Function::relu}});
  network.add(network.pass(16, 1));
  network.add(network.pass(2, 1), {{graph::Function::sigmoid}});
  network.check(*P::open(), 131, 77);
}

TEST_CASE_TEMPLATE("an upscaler of many tiles ends in its depth-to-space", P, CUDA_PATHS) {
  ConvolutionNetwork network(1);
  const int features = network.add(network.pass(8, 3), {});
  network.add(network.pass(8, 3), {network.skip(features)});
  graph::Pass padded = network.pass(8, 1);
  padded.width = padded.width + 3;
  network.add(padded);
  const int last =
      network.add(network.pass(4, 3), {{graph::Function::add, {0.1F, 0.2F, 0.3F, 0.4F}}});
  const graph::Graph& graph = network.graph();
  network.add({.operation = graph::Operation::depth_to_space,
               .channels = 1,
               .width = graph.width(last) * 2,
               .height = graph.height(last) * 2,
               .inputs = {graph.whole(last)},
               .block = 2},
              {{graph::Function::max, {-0.2F}}, {graph::Function::min, {0.9F}}});
  network.check(*P::open(), 151, 67);
}

TEST_CASE_TEMPLATE("layers too large for shared memory or for one launch", P, CUDA_PATHS) {
  const auto backend = P::open();
  for (const int inputs : {300, 2500}) {
    ConvolutionNetwork table(inputs);
    const int first = table.add(table.pass(130, 1));
    table.add(table.pass(520, 1));
    table.add(table.pass(130, 1), {table.skip(first), {graph::Function::gelu}});
    table.add(table.pass(7, 1), {});
    table.check(*backend, 19, 9);
  }
  ConvolutionNetwork dense(6);
  graph::Pass many = dense.pass(6, 3);
  many.inputs.resize(11, many.inputs[0]);
  dense.draw_weights(many);
  dense.add(many);
  dense.add(dense.pass(6, 3), std::vector(30, dense.skip(0)));
  dense.check(*backend, 33, 21);
}

TEST_CASE_TEMPLATE("a graph whose values leave fp16 turns to fp32", P, test::CudaFp16) {
  const auto backend = P::open();
  for (const float gain : {1e-6F, 1e3F, 1e7F}) {
    CAPTURE(gain);
    ConvolutionNetwork network(8);
    network.add(network.pass(16, 3, 1, gain));
    network.add(network.pass(16, 3, 1, gain));
    network.add(network.pass(8, 1));
    network.check(*backend, 40, 30);
    const auto engine = backend->load_graph(network.graph());
    graph::run(*engine, network.graph(), test::make_image(8, 40, 30).view());
    CHECK(engine->method().find("in fp32") != std::string::npos);
  }
}

TEST_CASE_TEMPLATE("CUDA converts bytes in any layout", P, CUDA_PATHS) {
  using View = graph::ImageView<std::uint8_t>;
  constexpr Index width = 37;
  constexpr Index height = 22;
  graph::Graph inverse(3);
  inverse.add({.operation = graph::Operation::copy,
               .channels = 3,
               .width = graph::Extent::width(),
               .height = graph::Extent::height(),
               .inputs = {inverse.whole(0)},
               .steps = {{graph::Function::subtract_from, {1, 1, 1}}}});
  const auto backend = P::open();
  const auto engine = backend->load_graph(inverse);
  GreyImage from = test::make_noise(3 * width, height);
  const auto layouts = [&](std::uint8_t* data) {
    return std::array{View::planar(data, 3, width, height),
                      View::interleaved(data, 3, width, height),
                      View{data, 3, width, height, 1, 3 * height, 3}};
  };
  for (const View& input : layouts(from.values().data())) {
    for (int layout = 0; layout < 3; ++layout) {
      GreyImage to(height, 3 * width);
      const View output = layouts(to.values().data())[layout];
      graph::run<std::uint8_t>(*engine, inverse, input, output, {16, 1 << 20});
      Index wrong = 0;
      for (Index i = 0; i < to.size(); ++i) {
        const Index x = i / 3 % width;
        const Index y = i / 3 / width;
        wrong += output(i % 3, x, y) == 255 - input(i % 3, x, y) ? 0 : 1;
      }
      CHECK_EQ(wrong, 0);
    }
  }
}

}  // namespace
}  // namespace texelnet
