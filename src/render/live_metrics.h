#pragma once

#include "data/rows.h"
#include "render/views.h"
#include "som/grid.h"

/// Figures of a model that is being drawn. Compute shaders work them out where the model is, and
/// only the figures come back.
namespace texelnet::render {

/// The U-matrix of a map.
class UMatrixPass {
 public:
  explicit UMatrixPass(const som::Grid& grid);

  void measure(const BufferRows& units);

  const gl::Buffer& values() const { return values_; }
  glm::vec2 range() const { return range_; }

  /// The grid's edges, each from both ends.
  GraphView::Links links() const { return {&neighbours_, 0, 8}; }

 private:
  gl::Program program_;
  gl::Buffer neighbours_, values_, extremes_;
  glm::ivec2 size_;
  glm::vec2 range_{0};
};

/// How far some rows of the data are from their nearest units.
class QuantisationErrorPass {
 public:
  /// Takes as many random rows as it can measure quickly.
  QuantisationErrorPass(const data::Rows& rows, Index units);

  const Matrix<float>& sample() const { return sample_; }

  /// The mean of the distances to the power `power`, taken to the inverse power: 2 gives the RMS.
  float measure(const BufferRows& units, float power);

 private:
  gl::Program program_;
  Matrix<float> sample_;
  gl::Buffer cells_, nearest_;
};

}  // namespace texelnet::render
