#pragma once

#include "io/cloud/clouds.h"
#include "jobs/gas_job.h"

namespace texelnet::jobs {

/// Declares how points are taken from images and tables. Only frames have a moving foreground.
void declare(SettingList& list, io::CloudOptions& cloud, bool of_frames);

/// The same options, with their notes sent to `reporter`.
io::CloudOptions reporting(io::CloudOptions cloud, Reporter& reporter);

struct GasFitting {
  std::string input, resume, assignments;
  std::vector<std::string> outputs;
  io::CloudOptions cloud;
  GasSettings settings;
  gng::Goal goal;

  void declare(SettingList& list);
};

struct GasResult {
  BackendInfo backend;
  gng::Graph graph;
  Index points = 0, dropped = 0;
  double rms_error = 0;  ///< in the cloud's own units
  double learning_seconds = 0;
  bool was_interrupted = false;  ///< The graph was written as it stood.
};

/// Grows a graph over a cloud, a table or a mask, and writes it.
GasResult fit_gas(const GasFitting& fitting, Reporter& reporter);

}  // namespace texelnet::jobs
