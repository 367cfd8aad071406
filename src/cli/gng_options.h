#pragma once

#include "command.h"
#include "io/clouds.h"

namespace texelnet::cli {

/// The options that `gng fit` and `gng track` share. A negative value was not given.
struct GasArguments {
  std::string backend, mode = "exact", foreground = "auto";
  gng::Rule given{-1, -1, -1, -1, -1, -1, -1, -1};
  io::CloudOptions cloud;

  /// The help shows the values of `usual`.
  void declare(const Command& command, const gng::Rule& usual);

  /// `usual`, with what was given. Beta follows the number of nodes, unless it is to be kept.
  gng::Rule rule(gng::Rule usual, bool keep_beta = false) const;

  io::CloudOptions cloud_options() const;
  gng::Search search() const {
    return mode == "paper" ? gng::Search::every_node : gng::Search::indexed;
  }
};

inline int usual_nodes(Index points) { return int(std::clamp<Index>(points / 10, 2, 5000)); }

/// Two nodes, in `frame` or else in one around the cloud. It enters the points too, and refuses too
/// few.
gng::Model first_model(const std::string& input, const gng::Cloud& cloud, const gng::Rule& rule,
                       gng::Points& points, const gng::Frame* frame = nullptr);

}  // namespace texelnet::cli
