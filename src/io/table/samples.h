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
  bool complete = false;        ///< every cell must be there, and every label
  Share share;                  ///< of the rows; the labels, ids and gaps are those of all
  TableFormat format;           ///< of the table, and not of a file of labels
  data::ChannelSteps channels;  ///< for training; a model brings its own
};

struct Samples {
  data::AnyMatrix rows;  ///< sparse only where that saves much memory
  data::Inputs inputs;
  Index picture_width = 0;
  Index other_numbers = 0;  ///< columns that would be taken, if the choice were not made already
  std::vector<std::string> ids, labels;  ///< one for each row, or none
  std::vector<Index> gaps;               ///< as in `data::Table`
  std::vector<std::string> notes;  ///< on the rows and columns that were taken for something else
  Account account;                 ///< of all ranks' rows
};

/// What a model takes: its columns by name where both it and the table have names, else in order.
struct ModelInputs {
  data::Inputs inputs;
  Index columns = 0;  ///< 0 in training
};

Samples read_samples(const Path& path, const SampleOptions& options,
                     const ModelInputs& wanted = {});

/// The same for a table that has been read, but for a file of labels and the share.
Samples samples_of(data::Table table, const SampleOptions& options, const ModelInputs& wanted);

/// These columns of an FCS file's table, or all, whatever their cells hold.
Samples channels_of(data::Table table, const std::vector<std::string>& columns,
                    const data::ChannelSteps& steps);

/// The labels in `options.labels_file`, for the `rows` rows of `data`.
std::vector<std::string> read_labels(const Path& data, Index rows, std::span<const Index> gaps,
                                     const SampleOptions& options);

data::AnyMatrix share_of(const data::Rows& rows, Share share);

/// Transforms those of a model's columns that measure markers, and returns the names of the others.
std::vector<std::string> transform_markers(const data::Inputs& inputs, MatrixView<float> rows);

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
