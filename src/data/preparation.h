#pragma once

#include <string>

#include "data/cytometry.h"
#include "data/row_set.h"

namespace texelnet::data {

/// How the training file knew its columns, so that other files are read alike.
struct Inputs {
  std::vector<std::string> names;    ///< empty without a header
  bool from_zero = false;            ///< it was a libsvm file that used index 0
  std::vector<std::string> markers;  ///< of the channels of an FCS file; else empty
  ChannelSteps channels;

  /// What readers call each of so many columns: its marker, its name or its number.
  std::vector<std::string> titles(Index columns) const;

  bool operator==(const Inputs&) const = default;
};

enum class Scaling { none, standard, range };

struct PreparationOptions {
  Index picture_width = 0;  ///< if each row is a picture
  bool deskew = false;
  bool square_root = false;
  Scaling scaling = Scaling::none;
  bool unit_length = false;
  Index components = 0;  ///< principal components to keep; 0 for no projection
};

/// What is done to a row before it meets the units, in this order. A model keeps it.
struct Preparation {
  Index columns = 0, picture_width = 0;
  bool deskew = false;                  ///< shears a picture upright, and centres it
  bool square_root = false;             ///< keeps the sign
  std::vector<float> offsets, factors;  ///< (x - offset) · factor; empty for no scaling
  bool unit_length = false;
  std::vector<float> mean;  ///< the origin of the axes
  Matrix<float> axes;       ///< empty for no projection

  /// Learns the preparation from `data`, and applies it. Sparse data is scaled but not shifted,
  /// which gives the same distances and keeps it sparse.
  static Preparation fit(RowSet& data, const PreparationOptions& options);
  static Preparation fit(AnyMatrix& data, const PreparationOptions& options) {
    HostRows rows(&data);
    return fit(rows, options);
  }

  bool changes_nothing() const {
    return !deskew && !square_root && factors.empty() && !unit_length && axes.empty();
  }

  void apply(AnyMatrix& data) const;

  /// Takes prepared vectors back through the projection and the scaling.
  Matrix<float> restore(const Matrix<float>& vectors) const;

  Index prepared_columns() const { return axes.empty() ? columns : axes.rows(); }

  bool operator==(const Preparation&) const = default;
};

}  // namespace texelnet::data
