#pragma once

#include "jobs/map_job.h"
#include "som_options.h"

namespace texelnet::cli {

/// The options that `som train` and `view som` share.
struct MapArguments : jobs::MapSettings {
  std::string data, backend;
  io::SampleOptions samples;

  void declare(const Command& command);
};

/// This rank's share of the rows.
io::Samples read_share(const std::string& data, io::SampleOptions options, const Ranks& ranks);

/// The data, read and prepared, and a map that has all but its units.
struct MapTraining {
  MapTraining(const MapArguments& arguments, const Ranks& ranks);

  /// Gives the map its units, hits and labels.
  std::vector<som::Match> finish(som::Backend& backend, Matrix<float> units);

  io::Samples samples;
  data::HostRows rows;
  jobs::MapJob job;
};

}  // namespace texelnet::cli
