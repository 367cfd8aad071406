#pragma once

#include "extract/page_model.h"

/// A page model ends in a small network that scores one pixel at a time. Fine-tuning trains it, and
/// the viewer shows its hidden units.
namespace texelnet::extract {

/// All models have one but a graph that does not end in dense layers, for which the second throws.
bool has_last_network(const PageModel& model);
mlp::Network last_network(const PageModel& model);

/// The model with another last network. It still finds pictures, unless it is a graph and the new
/// network has other activations.
PageModel with_last_network(const PageModel& model, const mlp::Network& network, float threshold);

struct PixelPlace {
  Index x = 0, y = 0;
};

/// Writes what the last network sees at each of some pixels, as the rows of `inputs`. It works on
/// the CPU, and only on the part of the page that matters to them.
void gather_inputs(const PageModel& model, const io::Page& page, std::span<const PixelPlace> pixels,
                   MatrixView<float> inputs);

}  // namespace texelnet::extract
