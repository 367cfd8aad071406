#pragma once

#include "mlp/graph_model.h"
#include "mlp/image_model.h"

/// Passes around a network that fit it to ordinary pictures. The results are graphs, so they run on
/// every back end and leave with every export.
namespace texelnet::mlp {

/// The smallest number, up to 256, whose multiples the network takes as sides. A network that is
/// tied to one size has none.
std::optional<int> size_multiple(const graph::Graph& network);

/// The same network for inputs of any size. If it needs multiples, the input's last column and row
/// are repeated up to the next one, and what they add to the output is cropped.
graph::Graph any_size_graph(const graph::Graph& network);

/// A plain model's window as a convolution of grey from 0 to 1. Throws for a model with stages.
GraphModel as_graph_model(const ImageModel& model);

/// From RGB to RGB, for any size. A network with one input channel gets BT.601 luma; if it has one
/// output too, the colour is resized linearly and put back. A text model gives its mask, with 0 for
/// text and 1 elsewhere. Throws unless the model takes and gives one or three channels.
graph::Graph picture_graph(const GraphModel& model);

}  // namespace texelnet::mlp
