#pragma once

#include "jobs/settings.h"
#include "som/map.h"

namespace texelnet::jobs {

struct MapSettings {
  std::string size;  ///< empty for one that suits the rows
  std::string mode = "batch", grid = "rectangular", topology = "planar", neighbourhood = "gaussian";
  std::string cooling = "linear", start = "pca", distance = "euclidean";
  std::vector<float> radius, rate;
  bool no_cut_off = false;
  som::MapOptions map;
  PreparationSettings preparation;

  /// Throws for a wrong call, whatever the number of rows.
  som::MapOptions options(Index rows) const;
};

/// Prepares the rows, which must outlive it, and makes a map that has all but its units.
struct MapJob {
  /// `start`, unless it is empty, has the first units, as the rows are before their preparation.
  MapJob(const MapSettings& settings, data::RowSet& rows, Matrix<float> start = {});

  /// Gives the map its units and hits. The first rank gets the matches of all rows.
  std::vector<som::Match> finish(som::Backend& backend, Matrix<float> units);

  som::Map map;
  som::MapTask task;
};

}  // namespace texelnet::jobs
