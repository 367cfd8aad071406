#pragma once

#include "io/table/table_file.h"

namespace texelnet::io {

/// Equal for labels that differ only in letter case, or in the kind of a space.
std::string label_key(std::string_view label);

/// The classes among some labels. Labels with one key are one class. Numbers
/// come in order, and then words.
struct Classes {
  explicit Classes(std::span<const std::string> labels);

  /// Throws, naming `source`, unless there are 2 to 1,000.
  void require_classifier(const Path& source) const;

  std::vector<std::string> names;
  std::vector<Index> of_rows;  ///< -1 for an empty label
};

/// The row of `labels` that belongs to the first of the `rows` rows of `data`. Throws if their
/// numbers disagree. In a file of nothing but words, only they can show that the first is a header.
Index first_label_row(const data::Table& labels, const Path& data, Index rows);

}  // namespace texelnet::io
