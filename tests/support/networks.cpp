#include "support/networks.h"

#include "mlp/reference.h"
#include "mlp/tiling.h"

namespace texelnet::test {

namespace reference = mlp::reference;

mlp::Network make_network(const std::vector<Index>& sizes, std::string_view activations,
                          std::uint64_t seed) {
  std::vector<mlp::Layer> layers =
      mlp::random_network(sizes, mlp::parse_activations(activations), seed).layers();
  Random random(seed, 99);
  for (mlp::Layer& layer : layers) {
    std::ranges::generate(layer.biases, [&] { return random.uniform(-0.5F, 0.5F); });
  }
  return mlp::Network(layers);
}

Matrix<float> make_rows(Index rows, Index columns, std::uint64_t seed) {
  Matrix<float> table(rows, columns);
  Random random(seed);
  std::ranges::generate(table.values(), [&] { return random.uniform(-1, 1); });
  return table;
}

GreyImage make_noise(Index width, Index height, std::uint64_t seed) {
  GreyImage image(height, width);
  Random random(seed);
  std::ranges::generate(image.values(), [&] { return std::uint8_t(random.bits()); });
  return image;
}

mlp::ImageModel make_image_model(int radius, std::vector<Index> hidden,
                                 std::string_view activations) {
  const std::vector<mlp::Tap> taps = mlp::star_taps(radius);
  hidden.insert(hidden.begin(), std::ssize(taps));
  hidden.push_back(1);
  const mlp::Network network = make_network(hidden, activations);
  Matrix<double> outputs = reference::run(network, make_rows(101, network.inputs())).values;
  std::ranges::sort(outputs.values());
  return {{}, taps, network, float(outputs(50, 0))};
}

Matrix<float> run(mlp::RowEngine& engine, const mlp::Network& network, const Matrix<float>& rows) {
  Matrix<float> outputs(rows.rows(), network.outputs(), NAN);
  mlp::run_rows(engine, rows, outputs);
  return outputs;
}

void check_rows(mlp::Backend& backend, const mlp::Network& network, const Matrix<float>& rows) {
  const auto engine = backend.load(network);
  const Matrix<float> outputs = run(*engine, network, rows);
  INFO(rows.rows(), " rows, ", network.shape(), " ", network.activations(), ", ", engine->method());
  CHECK_LE(reference::largest_error(outputs, reference::run(network, rows)),
           reference::tolerance(backend.precision()));
}

void check_page(mlp::Backend& backend, const mlp::ImageModel& model, GreyView page) {
  const auto engine = backend.load(model);
  INFO(page.columns(), " x ", page.rows(), ", ", model.network().shape(), ", ", engine->method());
  const reference::Outputs expected =
      reference::run(model, page, {0, 0, page.columns(), page.rows()});
  const double tolerance = reference::tolerance(backend.precision(), model);

  GreyImage mask(page.rows(), page.columns(), 1);
  mlp::run_page(*engine, model, page, {mask, {}});
  CHECK_EQ(reference::wrong_pixels(mask, expected, model.threshold(), tolerance), 0);

  GreyImage second_mask(page.rows(), page.columns(), 1);
  Matrix<float> probability(page.rows(), page.columns(), NAN);
  mlp::run_page(*engine, model, page, {second_mask, probability});
  CHECK_LE(reference::largest_error(probability, expected), tolerance);
  CHECK((mask == second_mask));
}

}  // namespace texelnet::test
