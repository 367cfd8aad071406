#pragma once

#include "jobs/network_job.h"
#include "jobs/training_problem.h"

namespace texelnet::jobs {

/// How a network learns from pages and their masks.
struct PageTrainingSettings {
  std::string masks, from;
  Index radius = 5;
  std::optional<float> threshold;
  Index samples = 2'000'000;

  void declare(SettingList& list);
};

/// Samples pixels from a page or a folder of pages, for a new network or for one that is
/// fine-tuned.
TrainingProblem page_problem(const std::string& pages, const PageTrainingSettings& settings,
                             const NetworkSettings& network, Reporter& reporter);

}  // namespace texelnet::jobs
