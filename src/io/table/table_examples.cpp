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
  std::set<double> distinct;
  for (Index row = 0; row < table.rows(); ++row) {
    const double value = table.number(row, column);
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

/// Chooses the inputs. If `targets` is empty, it gets the column to predict: the labels, by the
/// rule of all commands, or else the last column.
data::ColumnRoles choose_inputs(const data::Table& table, const ExampleColumns& chosen,
                                std::vector<Index>& targets) {
  const std::vector<Index> all = table.columns_except(chosen.columns.ignored);
  if (all.size() < 2) throw FileError(table.source, "no column is left for the inputs");
  if (chosen.takes_every_column) {
    if (targets.empty()) targets = {all.back()};
    data::ColumnRoles roles{all};
    for (const Index target : targets) std::erase(roles.numbers, target);
    return roles;
  }
  if (targets.empty()) {
    const data::ColumnRoles roles = select_columns(table, chosen.columns, true);
    const bool ends_in_id = all.back() == roles.id && !holds_words(table, all.back());
    const Index last = all.end()[ends_in_id ? -2 : -1];
    const bool label_is_elsewhere = roles.label && *roles.label != last;
    if (label_is_elsewhere && (is_named_label(table, *roles.label) || !holds_words(table, last))) {
      targets = {*roles.label};
      return roles;
    }
    targets = {last};
  }
  return select_columns(table, chosen.columns, false, targets);
}

}  // namespace

std::vector<Index> model_columns(const data::Table& table, const Names& names, Index wanted,
                                 const std::vector<std::string>& ignored) {
  if (table.has_header() && !names.inputs.empty()) return data::model_columns(table, names.inputs);
  std::vector<Index> columns = table.columns_except(ignored);
  if (std::ssize(columns) > wanted) {
    std::erase_if(columns, [&](Index column) { return table.columns[column].is_text; });
  }
  if (std::ssize(columns) > wanted) {
    columns = select_columns(table, {.ignored = ignored}, false).numbers;
  }
  if (std::ssize(columns) != wanted) {
    throw FileError(
        table.source,
        fmt::format("has {} columns of numbers, but the model takes {}{}", columns.size(), wanted,
                    std::ssize(columns) > wanted ? "; see --ignore" : ""));
  }
  return columns;
}

Matrix<float> model_inputs(const data::Table& table, const MlpModel& model,
                           const std::vector<std::string>& ignored) {
  return table.numbers(model_columns(table, model.names, model.network.inputs(), ignored));
}

TableExamples table_examples(const data::Table& table, const data::Table* labels,
                             const ExampleColumns& chosen) {
  const data::Table& source = labels != nullptr ? *labels : table;
  std::vector<Index> targets;
  targets.reserve(chosen.targets.size());
  for (const std::string& name : chosen.targets) targets.push_back(source.column(name));
  if (targets.empty() && labels != nullptr) targets = labels->columns_except({});
  data::ColumnRoles roles;
  if (labels == nullptr) {
    roles = choose_inputs(table, chosen, targets);
  } else if (chosen.takes_every_column) {
    roles.numbers = table.columns_except(chosen.columns.ignored);
  } else {
    roles = select_columns(table, chosen.columns, false);
  }
  const std::vector<Index>& inputs = roles.numbers;

  const Index first_row = first_label_row(source, table.source, table.rows());
  TableExamples examples{
      table.numbers(inputs), {}, {table.names(inputs)}, table.notes, table.account};
  examples.notes.insert(examples.notes.end(), roles.notes.begin(), roles.notes.end());
  examples.account.require_used(examples.inputs.rows());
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
