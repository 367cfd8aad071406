#pragma once

#include "io/table/samples.h"
#include "jobs/settings.h"
#include "som/map.h"

namespace texelnet::jobs {

/// The one table that somoclu or a Kohonen classifier reads its rows from.
struct SampleSource {
  std::string path;
  io::SampleOptions options;

  void declare(SettingList& list);

  /// The files that are read.
  std::vector<std::string> files() const { return {path, options.labels_file}; }
  const std::string& labels_path() const {
    return options.labels_file.empty() ? path : options.labels_file;
  }

  /// This rank's share of the rows, for training.
  io::Samples read(Reporter& reporter) const;

  /// The rows for a model, prepared as its training rows were.
  io::Samples read(const data::Inputs& inputs, const data::Preparation& preparation,
                   Reporter& reporter) const;
};

/// The tables that a map reads its rows from.
struct SampleSources {
  std::vector<std::string> paths;
  io::SampleOptions options;

  void declare(SettingList& list);
};

struct ChannelSettings {
  static constexpr const char* own_matrix = "file";
  std::string compensate;  ///< empty, `own_matrix`, or the path of a table
  std::string transform;

  void declare(SettingList& list);
  data::ChannelSteps steps() const;
};

/// Declares the options that say how a table is read.
void declare(SettingList& list, io::SampleOptions& options);
void declare_labels(SettingList& list, io::SampleOptions& options);

/// Declares the options that say which of a table's columns are taken as numbers.
void declare(SettingList& list, data::ColumnChoice& columns);

/// The vectors of a table or a .wts file, one for each unit.
Matrix<float> read_codebook(const std::string& path, const som::Grid& grid,
                            const data::Inputs& inputs, Index columns);

}  // namespace texelnet::jobs
