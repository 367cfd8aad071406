#pragma once

#include <nlohmann/json.hpp>

#include "core/settings.h"
#include "io/model/model_file.h"

namespace texelnet::jobs {

/// The same facts for programs and for people. Names from the file are as the file has them.
struct NetworkSummary {
  nlohmann::ordered_json facts;
  std::vector<std::string> lines;
};

/// A graph's passes are measured for an input of `size`, such as "640x480", or else a typical one.
NetworkSummary summarise(const io::AnyModel& model, std::string_view size = {});

struct ImportSettings {
  std::string file, output, activations;

  void declare(SettingList& list);
};

/// Writes a network from any format that we read as a model of ours. The summary has one line.
NetworkSummary import_network(const ImportSettings& settings);

}  // namespace texelnet::jobs
