#pragma once

#include "jobs/map_training.h"

namespace texelnet::jobs {

struct Mapping {
  std::string model, backend = "auto";
  std::string output, counts, shares, medians;  ///< files; empty for none
  SampleSources source;
  Index clusters = 0;
  som::Linkage linkage = som::Linkage::ward;

  void declare(SettingList& list);
};

/// The tables are as `ClusterSummary` has them. Without clusters, each unit is one.
struct MappedSamples {
  MapResult result;
  std::vector<std::string> samples;
  Matrix<Index> counts;
  Matrix<double> shares, medians;
};

/// Finds the best-matching unit of each row of some tables, and writes the files that are named.
MappedSamples map_samples(const som::Map& map, const Mapping& mapping, bool wants_medians,
                          Reporter& reporter);

/// The same for a stored map.
MappedSamples map_rows(const Mapping& mapping, Reporter& reporter);

}  // namespace texelnet::jobs
