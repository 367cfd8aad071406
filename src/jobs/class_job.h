#pragma once

#include "backends/backends.h"
#include "jobs/settings.h"
#include "som/classifier.h"

namespace texelnet::jobs {

struct ClassSettings {
  enum class Schedule { parallel, sequential, racing };
  static constexpr std::array schedule_names{"parallel", "sequential", "racing"};

  std::string backend = "auto";
  Schedule schedule = Schedule::parallel;
  std::vector<Index> counts;
  Index cap = 50;
  bool refine = false;
  som::PaperRule rule;
  som::Glvq glvq;
  data::PreparationOptions preparation{.unit_length = true};

  void declare(SettingList& list);

  som::PaperRule paper_rule() const;
  std::string wanted_backend() const { return schedule == Schedule::racing ? "cuda" : backend; }
};

/// The rows, prepared and sorted, and a classifier that has all but its prototypes.
struct ClassJob {
  /// `labels` count from 0 through `classes`. Rows on a GPU must outlive this.
  ClassJob(ClassSettings chosen, data::RowSet& data, std::span<const Index> labels,
           std::vector<std::string> classes);

  backends::Job estimate() const;

  /// Gives the classifier the prototypes to start from.
  void start(som::LoadedClasses& loaded);

  /// The same, and then trains them.
  void train(som::Backend& backend, const Progress& training, const Progress& refining);

  ClassSettings settings;
  som::ByClass rows;
  som::Classifier model;
};

}  // namespace texelnet::jobs
