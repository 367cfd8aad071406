#pragma once

#include "data/table.h"

/// What cytometry does to an instrument's values before it compares cells.
namespace texelnet::data {

/// False for the usual names of time, of scattered light and of the shape of a pulse.
bool is_marker_channel(std::string_view name);

/// Row i has the share of dye i's light that each channel sees.
struct Spillover {
  std::vector<std::string> channels;
  Matrix<double> shares;

  /// Takes the spilt light out of a table's channels. Throws if the table lacks one of them, or if
  /// the matrix has no inverse.
  void compensate(Table& table) const;

  bool operator==(const Spillover&) const = default;
};

/// A scale that is linear near zero, and logarithmic far from it on either side.
struct Transform {
  enum class Kind { none, arcsinh, logicle };
  Kind kind = Kind::none;
  double cofactor = 5;  ///< of arcsinh

  /// Reads "arcsinh", "arcsinh:150" or "logicle"; an empty text is none. Throws `UsageError`.
  static Transform parse(std::string_view text);
  std::string text() const;

  /// Changes these columns, to within 1e-6. Missing cells stay missing.
  void apply(MatrixView<float> rows, std::span<const Index> columns) const;

  bool operator==(const Transform&) const = default;
};

/// Both steps, as a model keeps them.
struct ChannelSteps {
  bool compensates = false;
  Spillover spillover;  ///< empty if each file brings its own
  Transform transform;

  bool operator==(const ChannelSteps&) const = default;
};

}  // namespace texelnet::data
