#pragma once

#include "viewer/session.h"

namespace texelnet::viewer {

struct PageView {
  std::vector<std::string> inputs;
  std::string model = "ink";
  PageOptions page;
  backends::Request request;
  ViewSettings settings;

  void declare(SettingList& list);
};

/// Shows scans beside their masks.
ViewResult show(const PageView& view, Reporter& reporter);

}  // namespace texelnet::viewer
