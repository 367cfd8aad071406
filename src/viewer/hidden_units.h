#pragma once

#include "mlp/image_model.h"

/// The hidden units of an image model's last network, numbered from 0 through all its layers.
namespace texelnet::viewer {

Index count_hidden_units(const mlp::ImageModel& model);

/// The model whose output is that unit.
mlp::ImageModel hidden_unit(const mlp::ImageModel& model, Index unit);

/// What every unit makes of `part` of a page: one picture under the other. The part is 128 pixels
/// wide at most.
Matrix<float> hidden_pictures(const mlp::ImageModel& model, GreyView page, const Rect& part);

}  // namespace texelnet::viewer
