#pragma once

#include "som_options.h"

namespace texelnet::cli {

/// The options that `som train` and `view som` share.
struct MapArguments {
  std::string data, backend, size;
  std::string mode = "batch", grid = "rectangular", topology = "planar", neighbourhood = "gaussian";
  std::string cooling = "linear", start = "pca", distance = "euclidean";
  std::vector<float> radius, rate;
  bool no_cut_off = false;
  som::MapOptions map;
  io::SampleOptions samples;
  PreparationArguments preparation;

  void declare(const Command& command);

  /// Throws for a wrong call, whatever the number of rows.
  som::MapOptions options(Index rows) const;
};

/// The data, read and prepared, and a map that has all but its units.
struct MapTraining {
  explicit MapTraining(const MapArguments& arguments);
  MapTraining(const MapTraining&) = delete;
  MapTraining& operator=(const MapTraining&) = delete;

  /// Gives the map its units, hits and labels.
  std::vector<som::Match> finish(som::Backend& backend, Matrix<float> units);

  io::Samples samples;
  som::Map map;
  som::MapTask task;
};

}  // namespace texelnet::cli
