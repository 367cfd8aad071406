#pragma once

#include "io/model/model_file.h"
#include "io/table/table_file.h"

/// Picks a network's inputs and targets out of tables.
namespace texelnet::io {

/// The columns that `model` takes: by name where both have names, else all that hold numbers.
Matrix<float> model_inputs(const data::Table& table, const MlpModel& model,
                           const std::vector<std::string>& ignored);

enum class Task { automatic, classify, regress };

struct ExampleColumns {
  std::vector<std::string> targets;  ///< the last column by default, or all of a table of labels
  std::vector<std::string> ignored;
  /// `automatic` classifies one column of words, or of at most 32 different whole numbers.
  Task task = Task::automatic;
};

struct TableExamples {
  Matrix<float> inputs;
  Matrix<float> targets;  ///< one-hot if `names` has classes
  Names names;
};

/// The targets come from `labels`, or from `table` itself if that is null.
TableExamples table_examples(const data::Table& table, const data::Table* labels,
                             const ExampleColumns& chosen);

}  // namespace texelnet::io
