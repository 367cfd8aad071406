#pragma once

#include "som/classifier.h"
#include "som_options.h"

namespace texelnet::cli {

/// The options that `kohonen train` and `view kohonen` share.
struct ClassArguments {
  std::string data, backend, schedule = "parallel", normalise = "unit";
  std::vector<Index> counts;
  Index cap = 50;
  bool refine = false;
  som::PaperRule rule;
  som::Glvq glvq;
  io::SampleOptions samples{.complete = true};
  PreparationArguments preparation;

  void declare(const Command& command);

  som::PaperRule paper_rule() const;
  std::string wanted_backend() const { return schedule == "racing" ? "cuda" : backend; }
};

/// The data, read, prepared and sorted, and a classifier that has all but its prototypes.
struct ClassTraining {
  explicit ClassTraining(const ClassArguments& arguments);

  /// Gives the classifier the prototypes to start from.
  void start(const ClassArguments& arguments, som::LoadedClasses& loaded);

  som::ByClass rows;
  som::Classifier model;
  std::vector<Index> counts;  ///< empty until they are known
  std::vector<std::string> notes;
};

}  // namespace texelnet::cli
