#pragma once

#include "jobs/map_training.h"

namespace texelnet::jobs {

/// The options of the program somoclu, with its defaults.
struct Somoclu {
  std::string data, prefix, codebook, kernel, distance = "euclidean";
  Index columns = 50, rows = 50, snapshots = 0;
  int cut_off = 1;
  float first_radius = 0, last_radius = 0;
  som::MapOptions map;  ///< all but the size, the radii and the norm
  /// These are accepted, and change nothing.
  float first_rate = 0, last_rate = 0;
  int verbosity = 0;
  io::TableFormat format;

  void declare(SettingList& list);
};

/// Trains a map as somoclu does, and writes its three files.
MapResult run_somoclu(const Somoclu& call, Reporter& reporter);

}  // namespace texelnet::jobs
