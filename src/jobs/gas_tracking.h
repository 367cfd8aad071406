#pragma once

#include <nlohmann/json.hpp>
#include "jobs/gas_fitting.h"

namespace texelnet::jobs {

struct GasTracking {
  std::vector<std::string> streams;
  std::string output, graphs = "ply";
  std::vector<Index> devices;
  Index signals = 0;  ///< for each frame; 0 for a number that suits the nodes
  io::CloudOptions cloud;
  GasSettings settings;

  void declare(SettingList& list);
};

/// Only the first rank's is complete.
struct TrackingResult {
  BackendInfo backend;
  nlohmann::ordered_json streams;  ///< the figures of each, as the ranks exchange them
  Index frames = 0;
  std::vector<std::string> failures;  ///< of the streams that broke
};

/// Follows the frames of each stream with a graph, and writes the graphs into a folder for each.
TrackingResult track_streams(const GasTracking& tracking, Reporter& reporter);

}  // namespace texelnet::jobs
