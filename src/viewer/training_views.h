#pragma once

#include "jobs/class_training.h"
#include "jobs/gas_fitting.h"
#include "jobs/map_training.h"
#include "viewer/session.h"

namespace texelnet::viewer {

struct MapView {
  jobs::MapInput input;
  ViewSettings settings;

  void declare(SettingList& list);
};

struct ClassifierView {
  jobs::ClassInput input;
  ViewSettings settings;

  void declare(SettingList& list);
};

struct GasView {
  std::vector<std::string> inputs;
  std::string up;
  Index signals = 0;
  io::CloudOptions cloud;
  jobs::GasSettings gas;
  ViewSettings settings;

  void declare(SettingList& list);
};

/// Each of these trains a model, and shows it meanwhile.
ViewResult show(const MapView& view, Reporter& reporter);
ViewResult show(const ClassifierView& view, Reporter& reporter);
ViewResult show(const GasView& view, Reporter& reporter);

}  // namespace texelnet::viewer
