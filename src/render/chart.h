#pragma once

#include <string>
#include <vector>

#include "render/picture_format.h"

namespace texelnet::render {

/// Positive values over named places along the x axis, on a logarithmic y axis.
struct Chart {
  struct Series {
    std::string name;
    std::vector<double> values;  ///< one for each place; NaN for none
  };

  std::string title, x_label, y_label;
  bool joined = true;  ///< whether lines join the points of a series
  std::vector<std::string> places;
  std::vector<Series> series;

  /// Adds the series and the place if they are new.
  void add(const std::string& series_name, const std::string& place, double value);
};

/// The bytes of a picture with the charts one above the other.
std::string draw_charts(const std::vector<Chart>& charts, PictureFormat format);

}  // namespace texelnet::render
