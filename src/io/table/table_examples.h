#pragma once

#include "data/column_roles.h"
#include "io/model/model_file.h"
#include "io/table/table_file.h"

/// Picks a network's inputs and targets out of tables.
namespace texelnet::io {

/// The `wanted` columns that a model takes: by name where both have names, else all that hold
/// numbers.
std::vector<Index> model_columns(const data::Table& table, const Names& names, Index wanted,
                                 const std::vector<std::string>& ignored);

/// The values of those columns.
Matrix<float> model_inputs(const data::Table& table, const MlpModel& model,
                           const std::vector<std::string>& ignored);

enum class Task { automatic, classify, regress };

struct ExampleColumns {
  /// By default the labels, or else the last column; or all of a table of labels.
  std::vector<std::string> targets;
  data::ColumnChoice columns;
  /// `automatic` classifies one column of words, or of at most 32 different whole numbers.
  Task task = Task::automatic;
  /// For a checkpoint that was trained on ids or labels too.
  bool takes_every_column = false;
};

struct TableExamples {
  Matrix<float> inputs;
  Matrix<float> targets;  ///< one-hot if `names` has classes
  Names names;
  std::vector<std::string>
      notes;  ///< on the rows that are no data, and the columns that are no inputs
  Account account;
};

/// The targets come from `labels`, or from `table` itself if that is null.
TableExamples table_examples(const data::Table& table, const data::Table* labels,
                             const ExampleColumns& chosen);

}  // namespace texelnet::io
