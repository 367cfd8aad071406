#pragma once

#include "jobs/map_training.h"

namespace texelnet::jobs {

struct Mapping {
  std::string model, output, backend = "auto";
  SampleSource source;
  Index clusters = 0;

  void declare(SettingList& list);
};

/// Writes the best-matching unit of each row of a table.
MapResult map_rows(const Mapping& mapping, Reporter& reporter);

}  // namespace texelnet::jobs
