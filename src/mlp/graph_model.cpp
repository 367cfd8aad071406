#include "mlp/graph_model.h"

#include <fmt/format.h>

#include <cmath>

#include "core/error.h"
#include "core/strings.h"

namespace texelnet::mlp {
namespace {

constexpr std::string_view axis_letters = "ncwh";

Index BatchSize::*member_for(char axis) {
  constexpr std::array members{&BatchSize::count, &BatchSize::channels, &BatchSize::width,
                               &BatchSize::height};
  return members.at(axis_letters.find(axis));
}

/// Whether each cell of a pass depends on the same cell of other planes, and on no other.
bool is_cellwise(const graph::Graph& graph, const graph::Pass& pass) {
  return pass.width == graph.width(0) && pass.height == graph.height(0) &&
         pass.x == graph::Window{} && pass.y == graph::Window{} && pass.block == 1 &&
         std::ranges::all_of(pass.reads(), [&](const graph::Input* input) {
           return *input == graph.whole(input->plane);
         });
}

}  // namespace

Layout::Layout(std::string axes) : axes_(std::move(axes)) {
  for (const char axis : axes_) {
    if (axis_letters.find(axis) == std::string::npos || std::ranges::count(axes_, axis) > 1)
      throw Error(excerpt(axes_) + " is no layout");
  }
}

BatchSize Layout::size(std::span<const Index> shape) const {
  if (shape.size() != axes_.size()) {
    throw Error(fmt::format("the array has the shape ({}), but the network takes the axes ({})",
                            fmt::join(shape, ", "), fmt::join(axes_, ", ")));
  }
  BatchSize size;
  for (std::size_t i = 0; i < shape.size(); ++i) size.*member_for(axes_[i]) = shape[i];
  return size;
}

std::vector<Index> Layout::shape(const BatchSize& size) const {
  std::vector<Index> lengths;
  for (const char axis : axes_) lengths.push_back(size.*member_for(axis));
  if (this->size(lengths) != size) {
    throw Error(fmt::format("{} images of {} x {} with {} channels do not fit the axes ({})",
                            size.count, size.width, size.height, size.channels,
                            fmt::join(axes_, ", ")));
  }
  return lengths;
}

Index Layout::stride(char axis, const BatchSize& size) const {
  Index product = 1;
  for (auto inner = axes_.rbegin(); inner != axes_.rend() && *inner != axis; ++inner)
    product *= size.*member_for(*inner);
  return product;
}

void GraphModel::validate() const {
  if (graph.passes().empty()) throw Error("the network has no passes");
  if (width < 0 || height < 0 || width > INT32_MAX || height > INT32_MAX)
    throw Error("the size of the network's input is impossible");
  input.shape({.channels = inputs()});
  output.shape({.channels = outputs()});
  const auto cellwise = [&](const graph::Pass& pass) { return is_cellwise(graph, pass); };
  if (takes_rows() && !std::ranges::all_of(graph.passes(), cellwise))
    throw Error("a network for tables must not mix its rows");
  if (!page) return;
  if (takes_rows() || (inputs() != 1 && inputs() != 3) || outputs() > 2)
    throw Error("a text model takes an image of 1 or 3 channels, and gives 1 or 2");
  if (!std::isfinite(page->threshold)) throw Error("the threshold is not a finite number");
}

}  // namespace texelnet::mlp
