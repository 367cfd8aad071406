#pragma once

#include <string>
#include <vector>

#include "core/settings.h"

namespace texelnet::jobs {

struct ExportSettings {
  std::string model, output;
  std::string format;            ///< empty to go by the output's name
  std::string name = "network";  ///< of the GLSL function for a network of layers
  std::string activations;       ///< for a file that has none

  void declare(SettingList& list);
};

struct ExportResult {
  std::string format, shape;
  std::vector<std::string> files;
};

ExportResult export_model(const ExportSettings& settings);

}  // namespace texelnet::jobs
