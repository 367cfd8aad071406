#pragma once

#include "jobs/sample_source.h"
#include "som/classifier.h"

namespace texelnet::jobs {

struct Classification {
  std::string model, sheet, predictions, backend = "auto";
  SampleSource source{.options = {.complete = true}};

  void declare(SettingList& list);
};

struct ClassificationResult {
  BackendInfo backend;
  som::Classifier model;
  Index rows = 0;
  std::optional<som::Confusion> confusion;  ///< if the rows have labels
};

/// Classifies the rows of a table with a Kohonen classifier.
ClassificationResult classify_rows(const Classification& job, Reporter& reporter);

}  // namespace texelnet::jobs
