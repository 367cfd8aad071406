#pragma once

#include "command.h"
#include "io/cloud/clouds.h"
#include "jobs/gas_job.h"

namespace texelnet::cli {

/// The options that `gng fit`, `gng track` and `view gng` share.
struct GasArguments : jobs::GasSettings {
  std::string foreground = "auto";
  io::CloudOptions cloud;

  /// The help shows the values of `usual`.
  void declare(const Command& command, const gng::Rule& usual);

  io::CloudOptions cloud_options() const;
};

}  // namespace texelnet::cli
