#pragma once

#include "pages/wear.h"
#include "recipe.h"

namespace texelnet::ink {

/// Trains network number `number` of the recipe, on what the stages before it make of the pages.
/// `effort` scales the epochs.
void train_network(mlp::Backend& backend, Recipe& recipe, int number,
                   std::span<const pages::LabelledPage> pages, float effort, std::uint64_t seed);

}  // namespace texelnet::ink
