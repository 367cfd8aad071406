#pragma once

#include "jobs/map_job.h"
#include "jobs/sample_source.h"

namespace texelnet::jobs {

/// What `som train` and `view som` learn from, and how.
struct MapInput {
  SampleSources source;
  ChannelSettings channels;
  Index sample = 0;  ///< the most rows to train on; see `io::SampleFiles::draw`
  MapSettings settings;

  void declare(SettingList& list);

  /// All that is read.
  std::vector<std::string> files() const;
};

/// The tables, read and prepared, and a map that has all but its units.
struct LoadedMap {
  LoadedMap(const MapInput& input, Reporter& reporter);

  /// Gives the map its units, hits and labels.
  std::vector<som::Match> finish(som::Backend& backend, Matrix<float> units);

  io::Samples samples;
  data::HostRows rows;
  MapJob job;
};

struct MapTraining {
  MapInput input;
  std::string output, codebook, somoclu_prefix;
  CheckpointSettings checkpoint;

  void declare(SettingList& list);
};

/// Only the first rank's is complete.
struct MapResult {
  BackendInfo backend;
  som::Grid grid;
  Index rows = 0, columns = 0;
  som::Quality quality;
  double training_seconds = 0;
};

/// Trains a map on tables, and writes it.
MapResult train_map(const MapTraining& training, Reporter& reporter);

/// PREFIX.wts, .bm and .umx; none for an empty prefix.
std::vector<std::string> somoclu_files(const std::string& prefix);

}  // namespace texelnet::jobs
