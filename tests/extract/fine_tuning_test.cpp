#include "extract/last_network.h"
#include "graph/reference.h"
#include "io/file/bundled.h"
#include "io/model/model_file.h"
#include "mlp/graph_head.h"
#include "mlp/reference.h"
#include "support/networks.h"
#include "support/program.h"

namespace texelnet::extract {
namespace {

/// One 3 x 3 convolution, and then a head for ink and one for pictures.
PageModel small_page_graph() {
  graph::Graph trunk(3);
  const graph::Window window{.taps = 3, .start = -1};
  graph::Pass pass{.channels = 6,
                   .width = trunk.width(0),
                   .height = trunk.height(0),
                   .inputs = {trunk.whole(0)},
                   .x = window,
                   .y = window,
                   .weights = std::vector<float>(std::size_t{6} * 27),
                   .biases = std::vector<float>(6)};
  Random random(1);
  std::ranges::generate(pass.weights, [&] { return 0.2F * random.normal(); });
  trunk.add(pass);
  const auto head = [](Index hidden) {
    return mlp::random_network(std::array<Index, 3>{6, hidden, 1},
                               std::array{mlp::Activation::tanh, mlp::Activation::sigmoid}, hidden);
  };
  return mlp::GraphModel{.graph = mlp::join_head({trunk, {head(5), head(3)}}),
                         .page = mlp::PageSection{}};
}

}  // namespace

TEST_CASE("a graph's last network scores the gathered inputs as the graph does, and is replaced") {
  const PageModel model = small_page_graph();
  const io::Page page{test::make_noise(1030, 5)};
  graph::Image<float> input(3, 1030, 5);
  for (Index i = 0; i < 3 * page.grey.size(); ++i)
    input.values[i] = float(page.grey.values()[i / 3]) / 255;
  const graph::Image<double> before = graph::run_reference(model.graph()->graph, input.view());

  const std::vector<PixelPlace> pixels{{0, 0}, {1029, 4}, {1023, 2}, {1024, 1}, {17, 3}};
  const mlp::Network network = last_network(model);
  CHECK_EQ(network.shape(), "6-5-1");
  Matrix<float> inputs(std::ssize(pixels), 6);
  gather_inputs(model, page, pixels, inputs);
  Matrix<float> wanted(std::ssize(pixels), 1);
  for (Index i = 0; i < wanted.rows(); ++i)
    wanted(i, 0) = float(before.view()(0, pixels[i].x, pixels[i].y));
  CHECK_LT(mlp::reference::largest_error(wanted, mlp::reference::run(network, inputs)), 1e-5);

  std::vector<float> parameters = network.parameters();
  for (float& value : parameters) value += 0.25F;
  const PageModel changed = with_last_network(model, network.with_parameters(parameters), 0.4F);
  CHECK_EQ(changed.threshold(), 0.4F);
  CHECK((last_network(changed).parameters() == parameters));
  const graph::Image<double> after = graph::run_reference(changed.graph()->graph, input.view());
  CHECK_NE(after.view()(0, 17, 3), doctest::Approx(before.view()(0, 17, 3)));
  CHECK_EQ(after.view()(1, 17, 3), doctest::Approx(before.view()(1, 17, 3)));
}

TEST_CASE(
    "fine-tuning teaches ink a user's own idea of text, and keeps a version 2 model's stages") {
  const test::Scratch folder;
  create_directory(folder / "own");
  GreyImage scan(300, 320);
  copy(io::decode_page(io::bundled_page()).grey.view().block({40, 110, 320, 300}), scan.view());
  io::write_grey(folder / "own/a.png", scan, {});
  for (std::uint8_t& tone : scan.values()) tone = tone < 140 ? 0 : 255;  // the photograph's too
  io::write_mask(folder / "own/a_gt.png", scan, {});
  const auto f_measure = [&](const std::string& model) {
    test::run_program(folder, "extract own/a.png -o a.png --json -m " + model).json();
    const auto scores = test::run_program(folder, "score a.png own/a_gt.png --json").json();
    return scores.at("f_measure").get<double>();
  };
  test::run_program(folder, "mlp train own -o mine --samples 60000 --json --from ink").json();
  CHECK_GT(f_measure("mine"), f_measure("ink") + 15);
  CHECK(read_page_model(folder / "mine").finds_pictures());

  copy_file(test::source_folder() / "tests/fixtures/stored/mlp-2.safetensors", folder / "old");
  test::run_program(folder, "mlp train own -o new --samples 2000 --json --from old").json();
  const mlp::ImageModel before = io::read_image_model(folder / "old");
  const mlp::ImageModel after = io::read_image_model(folder / "new");
  CHECK((after.preprocessing() == before.preprocessing() && after.taps() == before.taps()));
  CHECK((after.network() != before.network()));
}

}  // namespace texelnet::extract
