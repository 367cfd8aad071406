#include "viewer/hidden_units.h"

#include "mlp/cpu_planes.h"

namespace texelnet::viewer {

Index count_hidden_units(const mlp::ImageModel& model) {
  const mlp::Network& network = model.network();
  return network.parameter_count() - network.weight_count() - 1;
}

mlp::ImageModel hidden_unit(const mlp::ImageModel& model, Index unit) {
  std::vector<mlp::Layer> layers;
  for (const mlp::Layer& layer : model.network().layers()) {
    layers.push_back(layer);
    if (unit < layer.units()) break;
    unit -= layer.units();
  }
  mlp::Layer picker{{1, layers.back().units()}, {0}};
  picker.weights(0, unit) = 1;
  layers.push_back(std::move(picker));
  return {model.preprocessing(), model.taps(), mlp::Network(std::move(layers))};
}

Matrix<float> hidden_pictures(const mlp::ImageModel& model, GreyView page, const Rect& part) {
  const Index grain = model.preprocessing().grain();
  const auto first = [&](Index start) {
    return std::max<Index>(start - model.reach(), 0) / grain * grain;
  };
  const Index left = first(part.x);
  const Index top = first(part.y);
  mlp::cpu::Planes planes(model.preprocessing());
  planes.compute(
      page.block({left, top, std::min(part.x + part.width + model.reach(), page.columns()) - left,
                  std::min(part.y + part.height + model.reach(), page.rows()) - top}),
      mlp::page_contrast(page));
  const std::vector<mlp::PlacedTap> taps = planes.layout().place(model.taps());

  Matrix<float> pictures(count_hidden_units(model) * part.height, part.width);
  mlp::cpu::Block inputs(std::ssize(taps));
  const std::vector<Index> offsets = mlp::cpu::block_offsets(std::ssize(taps));
  const std::vector<mlp::Layer>& layers = model.network().layers();
  for (Index depth = 1, done = 0; depth < std::ssize(layers); done += layers[depth++ - 1].units()) {
    const mlp::Network network({layers.begin(), layers.begin() + depth});
    mlp::cpu::Pipeline pipeline(network);
    for (Index y = 0; y < part.height; ++y) {
      for (Index k = 0; k < std::ssize(taps); ++k) {
        planes.read(taps[k], 0, int(part.x - left), int(part.y - top + y),
                    {inputs.row(k), std::size_t(part.width)});
      }
      mlp::cpu::Block& values = pipeline.run(inputs.row(0), offsets);
      for (Index unit = 0; unit < network.outputs(); ++unit) {
        std::copy_n(values.row(unit), part.width, &pictures((done + unit) * part.height + y, 0));
      }
    }
  }
  return pictures;
}

}  // namespace texelnet::viewer
