#pragma once

#include "jobs/class_job.h"
#include "jobs/sample_source.h"

namespace texelnet::jobs {

/// What `kohonen train` and `view kohonen` learn from, and how.
struct ClassInput {
  SampleSource source{.options = {.complete = true}};
  ClassSettings settings;

  void declare(SettingList& list);

  /// Reads and prepares the rows.
  ClassJob load(Reporter& reporter) const;
};

struct ClassTraining {
  ClassInput input;
  std::string output;

  void declare(SettingList& list);
};

struct ClassResult {
  BackendInfo backend;
  som::Classifier model;
  Index rows = 0;
  double accuracy = 0;  ///< on the training rows
  double training_seconds = 0;
};

/// Trains a Kohonen classifier on a table, and writes it.
ClassResult train_classifier(const ClassTraining& training, Reporter& reporter);

}  // namespace texelnet::jobs
