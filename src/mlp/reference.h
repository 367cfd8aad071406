#pragma once

#include "mlp/backend.h"

/// The definition of a right answer: plain loops in double precision, which share no code with
/// any fast path.
namespace texelnet::mlp::reference {

struct Outputs {
  Matrix<double> values;
  /// What an error is relative to: 1 for bounded outputs, |b| + Σ|w·x| for unbounded ones.
  Matrix<double> scales;
};

Outputs run(const Network& network, MatrixView<const float> rows);

/// The output at each pixel of `part` of the page.
Outputs run(const ImageModel& model, GreyView page, const Rect& part);

/// The largest scaled difference. Infinite if `actual` holds a NaN.
double largest_error(MatrixView<const float> actual, const Outputs& expected);

/// Pixels that are wrong although the reference is more than `margin` from the threshold.
Index wrong_pixels(GreyView mask, const Outputs& expected, float threshold, double margin);

/// The mean training loss: cross-entropy after a sigmoid or softmax, else half the squared error.
double loss(const Network& network, MatrixView<const float> rows, MatrixView<const float> targets);

/// What every back end promises for `largest_error`.
constexpr double tolerance(Precision precision) {
  return precision == Precision::fp32 ? 1e-5 : 5e-3;
}

/// The errors of a model's stages and quotients add up.
inline double tolerance(Precision precision, const ImageModel& model) {
  if (model.is_plain()) return tolerance(precision);
  return precision == Precision::fp32 ? 5e-5 : 0.1;
}

}  // namespace texelnet::mlp::reference
