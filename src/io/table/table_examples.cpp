#include "io/table/table_examples.h"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "core/error.h"
#include "core/strings.h"
#include "io/table/labels.h"

namespace texelnet::io {
namespace {

bool holds_classes(const data::Table& table, Index column) {
  if (table.columns[column].is_text) return true;
  std::set<float> distinct;
  for (Index row = 0; row < table.rows(); ++row) {
    const float value = table.values(row, column);
    if (value != std::round(value)) return false;
    distinct.insert(value);
    if (distinct.size() > 32) return false;
  }
  return true;
}

void encode_classes(const data::Table& table, Index column, Index first_row,
                    TableExamples& examples) {
  std::vector<std::string> labels;
  for (Index row = first_row; row < table.rows(); ++row) labels.push_back(table.label(row, column));
  const Classes classes(labels);
  classes.require_classifier(table.source);
  examples.names.classes = classes.names;
  examples.targets = {std::ssize(labels), std::ssize(classes.names)};
  for (Index row = 0; row < std::ssize(labels); ++row)
    examples.targets(row, classes.of_rows[row]) = 1;
}

}  // namespace

Matrix<float> model_inputs(const data::Table& table, const MlpModel& model,
                           const std::vector<std::string>& ignored) {
  std::vector<Index> columns;
  if (table.has_header() && !model.names.inputs.empty()) {
    for (const std::string& name : model.names.inputs) {
      const std::optional<Index> column = table.find(name);
      if (!column) throw FileError(table.source, "the model needs a column " + excerpt(name));
      columns.push_back(*column);
    }
    return table.numbers(columns);
  }
  columns = table.columns_except(ignored);
  const Index wanted = model.network.inputs();
  if (std::ssize(columns) > wanted) {
    std::erase_if(columns, [&](Index column) { return table.columns[column].is_text; });
  }
  if (std::ssize(columns) != wanted) {
    throw FileError(
        table.source,
        fmt::format("has {} columns of numbers, but the model takes {}{}", columns.size(), wanted,
                    std::ssize(columns) > wanted ? "; see --ignore" : ""));
  }
  return table.numbers(columns);
}

TableExamples table_examples(const data::Table& table, const data::Table* labels,
                             const ExampleColumns& chosen) {
  const data::Table& source = labels != nullptr ? *labels : table;
  std::vector<Index> inputs = table.columns_except(chosen.ignored);
  std::vector<Index> targets;
  targets.reserve(chosen.targets.size());
  for (const std::string& name : chosen.targets) targets.push_back(source.column(name));
  if (targets.empty() && labels != nullptr) targets = labels->columns_except({});
  if (targets.empty() && !inputs.empty()) targets = {inputs.back()};
  if (labels == nullptr) {
    for (const Index target : targets) std::erase(inputs, target);
  }
  if (inputs.empty()) throw FileError(table.source, "no column is left for the inputs");
  for (const Index column : inputs) {
    if (table.columns[column].is_text) {
      throw FileError(
          table.source,
          fmt::format("{} holds text, such as {}; see --ignore and --target",
                      table.describe(column), excerpt(table.text(table.rows() - 1, column))));
    }
  }

  const Index first_row = first_label_row(source, table.source, table.rows());
  TableExamples examples{table.numbers(inputs), {}, {table.names(inputs)}};
  if (chosen.task == Task::classify && targets.size() > 1) {
    throw UsageError("a classifier has one target column");
  }
  if (chosen.task == Task::classify || (chosen.task == Task::automatic && targets.size() == 1 &&
                                        holds_classes(source, targets[0]))) {
    encode_classes(source, targets[0], first_row, examples);
  } else {
    examples.targets = source.numbers(targets);
    examples.names.outputs = source.names(targets);
  }
  return examples;
}

}  // namespace texelnet::io
