#pragma once

#include "core/ranks.h"
#include "data/column_roles.h"
#include "data/preparation.h"
#include "data/rows.h"
#include "io/table/table_file.h"

/// Reads the rows for a map or a Kohonen classifier, from any table or a libsvm file.
namespace texelnet::io {

struct SampleOptions {
  std::string labels_file;
  data::ColumnChoice columns;
  bool complete = false;  ///< every cell must be there, and every label
  Share share;            ///< of the rows; the labels, ids and gaps are those of all
  TableFormat format;     ///< of the table, and not of a file of labels
};

struct Samples {
  data::AnyMatrix rows;  ///< sparse only where that saves much memory
  data::Inputs inputs;
  Index picture_width = 0;
  std::vector<std::string> ids, labels;  ///< one for each row, or none
  std::vector<Index> gaps;               ///< as in `data::Table`
  std::vector<std::string> notes;  ///< on the rows and columns that were taken for something else
  Account account;                 ///< of all ranks' rows
};

/// For training.
Samples read_samples(const Path& path, const SampleOptions& options);

/// For a model that takes `columns` values: by name where both have names, else in order.
Samples read_samples(const Path& path, const SampleOptions& options, const data::Inputs& inputs,
                     Index columns);

/// With `blank` in the place of each gap, so that an output has a line for each line of the input.
template <class T>
std::vector<T> with_gaps(const std::vector<T>& values, std::span<const Index> gaps,
                         const T& blank = {}) {
  std::vector<T> spread;
  auto next = values.begin();
  for (const Index gap : gaps) {
    spread.insert(spread.end(), next, values.begin() + gap);
    spread.push_back(blank);
    next = values.begin() + gap;
  }
  spread.insert(spread.end(), next, values.end());
  return spread;
}

}  // namespace texelnet::io
