#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "io/model/onnx_file.h"
#include "io/model/onnx_variables.h"

namespace texelnet::io {
namespace {

constexpr Index max_pass_weights = Index{1} << 27;

}  // namespace

PassWriter::PassWriter(int channels, Index width, Index height)
    : graph_(channels), width_(width), height_(height) {}

double PassWriter::nominal(const graph::Extent& extent, int choice) const {
  constexpr Index unit = Index{256} * 9 * 5;  // whole through eight halvings, and blocks of 3 and 5
  const Index width = unit * (choice % 2 == 0 ? 7 : 11) + choice / 2;
  const Index height = unit * (choice % 2 == 0 ? 13 : 14) + choice / 2;
  return value_at(extent, width_ > 0 ? width_ : width, height_ > 0 ? height_ : height);
}

int PassWriter::fixed(const graph::Extent& extent) const {
  if (nominal(extent, 0) != nominal(extent, 1))
    throw UnsupportedForm("where a count depends on the size of the input");
  return small_integer(nominal(extent));
}

graph::Extent PassWriter::length(int plane, char source) const {
  if (source == 'c') return graph_.channels(plane);
  return source == 'h' ? graph_.height(plane) : graph_.width(plane);
}

graph::Pass PassWriter::pass_over(int plane, graph::Operation operation) const {
  return {operation,
          graph_.channels(plane),
          graph_.width(plane),
          graph_.height(plane),
          {graph_.whole(plane)}};
}

graph::Pass PassWriter::convolution(int plane, Index channels, const graph::Window& x,
                                    const graph::Window& y) const {
  const double weights = double(channels) * x.taps * y.taps * graph_.channels(plane);
  if (channels < 1 || channels > graph::Graph::max_channels || x.taps < 1 || y.taps < 1 ||
      weights > max_pass_weights) {
    throw UnsupportedForm(fmt::format("with {} channels and {} weights", channels, weights));
  }
  graph::Pass pass = pass_over(plane, graph::Operation::convolution);
  pass.channels = int(channels);
  pass.x = x;
  pass.y = y;
  pass.weights.resize(std::size_t(weights));
  pass.biases.resize(channels);
  return pass;
}

int PassWriter::add(graph::Pass pass) {
  std::vector<graph::Extent*> extents{&pass.width, &pass.height, &pass.x.start, &pass.y.start};
  for (graph::Input& input : pass.inputs) {
    for (graph::Resampling* axis : {&input.x, &input.y})
      extents.insert(extents.end(), {&axis->length, &axis->scale, &axis->offset, &axis->divisor});
  }
  for (graph::Extent* extent : extents) *extent = canonical(*extent);
  const bool has_cells = nominal(pass.width) >= 1 && nominal(pass.height) >= 1;
  if (!has_cells) throw Error("its output is empty");
  return graph_.add(std::move(pass));
}

std::vector<float> PassWriter::per_channel(const std::vector<double>& values, int plane) const {
  const int channels = graph_.channels(plane);
  if (values.size() != 1 && std::ssize(values) != channels) {
    throw Error(
        fmt::format("a constant of {} values meets a layer of {}", values.size(), channels));
  }
  std::vector<float> all(channels);
  for (int c = 0; c < channels; ++c) all[c] = float(values[c % values.size()]);
  return all;
}

int PassWriter::apply(int plane, graph::Function function, const std::vector<double>& constants) {
  graph::Pass pass = pass_over(plane);
  pass.steps = {{function}};
  if (takes_operand(function)) pass.steps[0].constants = per_channel(constants, plane);
  return add(std::move(pass));
}

int PassWriter::scale(int plane, Scaling scaling) {
  graph::Pass pass = pass_over(plane);
  pass.steps = {{graph::Function::multiply, per_channel(scaling.factors, plane)},
                {graph::Function::add, per_channel(scaling.offsets, plane)}};
  const int written = add(std::move(pass));
  scalings_[written] = std::move(scaling);
  return written;
}

int PassWriter::select(std::vector<PlaneChannel> channels) {
  if (channels.empty()) throw Error("its output is empty");
  std::vector<int> planes;
  for (PlaneChannel& pick : channels) {
    if (is_selection(pick.plane)) {
      pick = {selections_[pick.plane][std::max(pick.channel, 0)].plane,
              pick.channel < 0 ? -1 : selections_[pick.plane][pick.channel].channel};
    }
    if (std::ranges::count(planes, pick.plane) == 0) planes.push_back(pick.plane);
  }
  bool is_all = std::ssize(channels) == graph_.channels(planes[0]);
  for (int c = 0; const PlaneChannel& pick : channels)
    is_all &= pick == PlaneChannel{planes[0], c++};
  if (is_all) return planes[0];

  graph::Pass pass = convolution(planes[0], std::ssize(channels));
  std::map<int, Index> first_column{{planes[0], 0}};
  for (const int plane : std::span(planes).subspan(1)) {
    first_column[plane] = graph_.input_channels(pass);
    pass.inputs.push_back(graph_.whole(plane));
  }
  const Index depth = graph_.input_channels(pass);
  if (depth * pass.channels > max_pass_weights) throw UnsupportedForm("with so many channels");
  pass.weights.resize(depth * pass.channels);
  for (Index c = 0; c < pass.channels; ++c) {
    const auto [plane, channel] = channels[c];
    if (channel >= 0) pass.weights[c * depth + first_column[plane] + channel] = 1;
  }
  const int written = add(std::move(pass));
  selections_[written] = std::move(channels);
  return written;
}

int PassWriter::repeat(int plane, Index channels) {
  graph::Pass pass = convolution(plane, channels);
  std::ranges::fill(pass.weights, 1);
  return add(std::move(pass));
}

int PassWriter::resample(const graph::Input& input) {
  return add({graph::Operation::copy,
              graph_.channels(input.plane),
              input.x.length,
              input.y.length,
              {input}});
}

int PassWriter::spread(int plane, int across, int down) {
  const Index block = std::lcm(Index{across}, Index{down});
  if (block == 1) return plane;
  if (block > 64) throw UnsupportedForm(fmt::format("with blocks of {} x {}", across, down));
  const int channels = graph_.channels(plane) / across / down;
  // A square block repeats the values along one axis, and the repeats are then skipped.
  std::vector<PlaneChannel> square;
  for (Index cell = 0; cell < block * block; ++cell) {
    const Index own = cell / block * down / block * across + cell % block * across / block;
    for (int c = 0; c < channels; ++c) square.push_back({plane, int(own * channels + c)});
  }
  graph::Pass pass = pass_over(select(std::move(square)), graph::Operation::depth_to_space);
  pass.channels = channels;
  pass.block = int(block);
  pass.width = pass.width * double(block);
  pass.height = pass.height * double(block);
  const int written = add(std::move(pass));
  if (across == down) return written;
  return resample({written,
                   {graph_.width(plane) * across, double(block) / across},
                   {graph_.height(plane) * down, double(block) / down}});
}

}  // namespace texelnet::io
