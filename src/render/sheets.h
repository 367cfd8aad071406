#pragma once

#include "render/picture_format.h"
#include "som/classifier.h"
#include "som/grid.h"

/// Sheets of vectors that are pictures themselves. Greater values are darker, as ink is. Units
/// with negative values, and rows that are no pictures, get a scale of colours instead.
namespace texelnet::render {

/// Each unit in its place on the grid.
std::string draw_units(const som::Grid& grid, const Matrix<float>& vectors, Index picture_width,
                       PictureFormat format);

/// Each class's prototypes after its name. Rows that are no pictures are drawn as strips.
std::string draw_prototypes(const som::Classifier& classifier, PictureFormat format);

}  // namespace texelnet::render
