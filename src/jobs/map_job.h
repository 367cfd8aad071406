#pragma once

#include "jobs/settings.h"
#include "som/map.h"

namespace texelnet::jobs {

struct MapSettings {
  std::string size;  ///< empty for one that suits the rows
  std::string start = "pca", backend = "auto";
  std::vector<float> radius, rate;
  som::MapOptions map;  ///< `options` adds the size, the radius and the rate
  data::PreparationOptions preparation;

  void declare(SettingList& list);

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
