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
  /// With `weights`, one for each row, a row counts as so many; only the CPU then trains the task.
  MapJob(const MapSettings& settings, data::RowSet& rows, Matrix<float> start = {},
         std::span<const float> weights = {});

  /// Goes on with a trained map: one pass over further rows, at the last radius and rate.
  MapJob(const MapSettings& settings, data::RowSet& rows, som::Map trained,
         std::span<const float> weights);

  /// Gives the map its units, and adds to its hits. The first rank gets the matches of all rows.
  std::vector<som::Match> finish(som::Backend& backend, Matrix<float> units);

  /// Trains, and finishes.
  som::Placement train(som::Backend& backend, const Progress& progress);

  som::Map map;
  som::MapTask task;

 private:
  void weigh(std::span<const float> weights);
  std::vector<double> weighted_hits(std::span<const som::Match> matches) const;

  std::vector<Index> earlier_hits_;      ///< of a trained map
  std::vector<float> relative_weights_;  ///< to the greatest
};

/// Adds the labels of some rows to their units' counts, and gives each unit its commonest.
void count_labels(som::Map& map, std::span<const std::int32_t> winners,
                  std::span<const std::string> labels);

/// Declares --linkage.
void declare(SettingList& list, som::Linkage& linkage);

}  // namespace texelnet::jobs
