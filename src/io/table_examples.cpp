#include "io/table_examples.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <set>

#include "core/error.h"
#include "core/strings.h"

namespace texelnet::io {
namespace {

constexpr Index max_classes = 1000;

/// Empty unless every one of the columns has a name of its own.
std::vector<std::string> names_of(const Table& table, std::span<const Index> columns) {
  std::vector<std::string> names;
  for (const Index column : columns) names.push_back(table.columns[column].name);
  const std::set distinct(names.begin(), names.end());
  if (distinct.size() < names.size() || distinct.contains("")) names.clear();
  return names;
}

bool holds_classes(const Table& table, Index column) {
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

/// Labels that differ only in letter case are one class. Numbers come in order, and then words.
void encode_classes(const Table& table, Index column, Index first_row, TableExamples& examples) {
  const auto key = [&](Index row) {
    const float value = table.values(row, column);
    return std::pair(std::isfinite(value) ? value : INFINITY, lower_case(table.label(row, column)));
  };
  std::map<std::pair<float, std::string>, Index> classes;  // to its first row, and then its number
  for (Index row = first_row; row < table.rows(); ++row) classes.emplace(key(row), row);
  if (classes.size() < 2 || std::ssize(classes) > max_classes) {
    throw FileError(table.source, fmt::format("a classifier needs 2 to {} classes, and {} has {}",
                                              max_classes, table.describe(column), classes.size()));
  }
  for (auto& [label, number] : classes) {
    examples.names.classes.push_back(table.label(number, column));
    number = std::ssize(examples.names.classes) - 1;
  }
  examples.targets = {table.rows() - first_row, std::ssize(classes)};
  for (Index row = first_row; row < table.rows(); ++row) {
    examples.targets(row - first_row, classes.at(key(row))) = 1;
  }
}

/// In a file of nothing but words, only the row count can show that the first is a header.
Index first_label_row(const Table& labels, const Table& table) {
  const bool only_words = std::ranges::all_of(labels.columns, &Table::Column::is_text);
  if (only_words && labels.rows() == table.rows() + 1) return 1;
  if (labels.rows() != table.rows()) {
    throw FileError(labels.source, fmt::format("has {} rows, but {} has {}", labels.rows(),
                                               table.source.string(), table.rows()));
  }
  return 0;
}

}  // namespace

Matrix<float> model_inputs(const Table& table, const MlpModel& model,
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

TableExamples table_examples(const Table& table, const Table* labels,
                             const ExampleColumns& chosen) {
  const Table& source = labels != nullptr ? *labels : table;
  std::vector<Index> inputs = table.columns_except(chosen.ignored);
  std::vector<Index> targets;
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
                      table.describe(column), excerpt(table.columns[column].cells.back())));
    }
  }

  const Index first_row = first_label_row(source, table);
  TableExamples examples{table.numbers(inputs), {}, {names_of(table, inputs)}};
  if (chosen.task == Task::classify && targets.size() > 1) {
    throw UsageError("a classifier has one target column");
  }
  if (chosen.task == Task::classify || (chosen.task == Task::automatic && targets.size() == 1 &&
                                        holds_classes(source, targets[0]))) {
    encode_classes(source, targets[0], first_row, examples);
  } else {
    examples.targets = source.numbers(targets);
    examples.names.outputs = names_of(source, targets);
  }
  return examples;
}

}  // namespace texelnet::io
