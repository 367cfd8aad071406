#pragma once

#include "backends/backends.h"
#include "gng/fitting.h"

namespace texelnet::jobs {

struct GasSettings {
  std::string backend = "auto", mode = "exact";
  gng::Rule given{-1, -1, -1, -1, -1, -1, -1, -1};  ///< a negative value was not given

  /// `usual`, with what was given. Beta follows the number of nodes, unless it is to be kept.
  gng::Rule rule(gng::Rule usual, bool keep_beta = false) const;

  /// For a new graph of so many points.
  gng::Rule rule_for(Index points, const gng::Goal& goal = {}) const;

  gng::Search search() const {
    return mode == "paper" ? gng::Search::every_node : gng::Search::indexed;
  }
};

/// A cloud's points, and a model that starts as two nodes among them.
struct GasJob {
  /// In `normalisation`, or else in one around the cloud. It refuses too few points.
  GasJob(const gng::Cloud& cloud, const gng::Rule& rule,
         const gng::Normalisation* normalisation = nullptr);

  backends::Job estimate(const GasSettings& settings, const gng::Goal& goal) const;

  /// The goal's error is in the cloud's own units.
  void grow(gng::Backend& backend, const GasSettings& settings, gng::Goal goal,
            const Progress& progress);

  gng::Points points;
  gng::Model model;
};

}  // namespace texelnet::jobs
