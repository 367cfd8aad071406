#include "viewer/hidden_units.h"

#include "extract/last_network.h"
#include "mlp/cpu_backend.h"
#include "mlp/tiling.h"

namespace texelnet::viewer {

Index count_hidden_units(const extract::PageModel& model) {
  if (!has_last_network(model)) return 0;
  const mlp::Network network = last_network(model);
  return network.parameter_count() - network.weight_count() - 1;
}

extract::PageModel hidden_unit(const extract::PageModel& model, Index unit) {
  const mlp::Network network = last_network(model);
  std::vector<mlp::Layer> layers;
  for (const mlp::Layer& layer : network.layers()) {
    layers.push_back(layer);
    if (unit < layer.units()) break;
    unit -= layer.units();
  }
  mlp::Layer picker{{1, layers.back().units()}, {0}};
  picker.weights(0, unit) = 1;
  layers.push_back(std::move(picker));
  return with_last_network(model, mlp::Network(std::move(layers)), model.threshold());
}

Matrix<float> hidden_pictures(const extract::PageModel& model, const io::Page& page,
                              const Rect& part) {
  std::vector<extract::PixelPlace> pixels(part.width * part.height);
  for (Index i = 0; i < std::ssize(pixels); ++i)
    pixels[i] = {part.x + i % part.width, part.y + i / part.width};
  const mlp::Network network = last_network(model);
  Matrix<float> values(std::ssize(pixels), network.inputs());
  gather_inputs(model, page, pixels, values);

  Matrix<float> pictures(count_hidden_units(model) * part.height, part.width);
  auto next = pictures.values().begin();
  for (const mlp::Layer& layer : std::span(network.layers()).first(network.layers().size() - 1)) {
    Matrix<float> outputs(values.rows(), layer.units());
    mlp::run_rows(*mlp::make_cpu_backend()->load(mlp::Network({layer})), values, outputs);
    values = std::move(outputs);
    const Matrix<float> by_unit = transposed(values.view());
    next = std::ranges::copy(by_unit.values(), next).out;
  }
  return pictures;
}

}  // namespace texelnet::viewer
