#pragma once

#include "mlp/backend.h"

namespace texelnet::ink {

/// What a network's output is taught.
enum class Truth { stroke, dark_stroke, light_stroke, picture, reversed };

/// The model `ink` with random weights. docs/ink-model.md explains it.
struct Recipe {
  explicit Recipe(std::uint64_t seed);

  mlp::Preprocessing preprocessing;
  mlp::Stage last;
  std::vector<std::vector<Truth>> truths;  ///< for each stage, and then for the last network

  // Planes that tell where there is something to learn.
  int busy = 0, activity = 0, fine_ink = 0, coarse_ink = 0;
};

}  // namespace texelnet::ink
