#pragma once

#include "backends/backends.h"
#include "core/reporter.h"
#include "core/settings.h"
#include "io/table/table_format.h"

namespace texelnet::jobs {

/// A network in any format that we read.
struct ModelSettings {
  std::string file, activations;

  void declare(SettingList& list);
};

struct RunSettings {
  ModelSettings model;
  std::string data, output;
  std::vector<std::string> ignored;
  io::TableFormat format;
  backends::Request request;

  void declare(SettingList& list);
};

struct RunResult {
  std::shared_ptr<mlp::Backend> backend;
  std::string method;
  double network_seconds = 0;  ///< with the transfers, and without the files

  std::string unit;  ///< "rows", "images" or "frames"
  Index count = 0;
  Index outputs = 0;                  ///< columns, or channels
  Index width = 0, height = 0;        ///< of the last output, if it is an image
  std::vector<std::string> failures;  ///< the errors of a folder's files that were left out
};

/// Runs a network on a table, an array, an image, a folder of images or a video, and writes the
/// same kind of thing. An image can also give the network's own output as an array.
RunResult run_network(const RunSettings& settings, Reporter& reporter);

}  // namespace texelnet::jobs
