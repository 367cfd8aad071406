#pragma once

#include "data/row_set.h"

namespace texelnet::data {

struct PrincipalAxes {
  Matrix<float> axes;             ///< one a row, largest first; each of length 1, or zero
  std::vector<float> deviations;  ///< of the data along each
};

/// The first `count` axes about the mean, from at most `sample` rows. Missing cells count as the
/// mean. Axes past the rank of the data have no deviation.
PrincipalAxes principal_axes(const RowSet& rows, Index count, Index sample);

std::unique_ptr<CentredSample> centre_on_host(const Matrix<float>& rows,
                                              const std::vector<float>& mean);

}  // namespace texelnet::data
