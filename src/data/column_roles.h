#pragma once

#include "data/table.h"

namespace texelnet::data {

/// What a user or a model says about a table's columns, by name or by number.
struct ColumnChoice {
  std::vector<std::string> inputs;  ///< if there are any, no other column is taken as numbers
  std::vector<std::string> ignored;
  std::string id, label;
  bool operator==(const ColumnChoice&) const = default;
};

/// What each column of a table is for.
struct ColumnRoles {
  std::vector<Index> numbers;
  std::optional<Index> id, label;
  Index other_numbers = 0;         ///< columns that are left out only since the numbers were given
  std::vector<std::string> notes;  ///< one for each column that was not taken as numbers unasked
};

/// The one rule by which every command chooses its columns; docs/files.md states it. Without
/// `wants_label`, a column of labels is only left out. The `reserved` columns get no role. Throws
/// if no column holds numbers.
ColumnRoles select_columns(const Table& table, const ColumnChoice& choice, bool wants_label,
                           std::span<const Index> reserved = {});

/// The columns of these names, for a model that was trained on them. Throws if one is missing.
std::vector<Index> model_columns(const Table& table, const std::vector<std::string>& names);

/// The same as `select_columns`, for a model that knows the `numbers` that it takes.
ColumnRoles select_other_columns(const Table& table, const ColumnChoice& choice, bool wants_label,
                                 std::vector<Index> numbers, std::span<const Index> reserved = {});

/// Whether most of a column's cells are words, and not just marks for a missing value.
bool holds_words(const Table& table, Index column);

/// Whether a column is named "label" or "class".
bool is_named_label(const Table& table, Index column);

}  // namespace texelnet::data
