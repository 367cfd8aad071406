#pragma once

#include "backends/backends.h"
#include "gng/fitting.h"
#include "jobs/settings.h"

namespace texelnet::jobs {

struct GasSettings {
  enum class Mode { exact, paper, batch };
  static constexpr std::array mode_names{"exact", "paper", "batch"};

  std::string backend = "auto";
  Mode mode = Mode::exact;
  /// What the user has set of `gng::Rule`. The rest depends on the job, or on a stored graph.
  std::optional<int> max_nodes, lambda, max_age;
  std::optional<float> winner_rate, neighbour_rate, alpha, utility_ratio;
  std::optional<double> beta;
  std::uint64_t seed = 0;

  /// For one graph that is fitted to a cloud.
  void declare_fitting(SettingList& list, gng::Goal& goal);

  /// For graphs that learn signal by signal. The help shows the values of `defaults`.
  void declare_online(SettingList& list, const gng::Rule& defaults);

  /// `defaults`, with what the user has set. Beta follows the number of nodes, unless it is kept.
  gng::Rule rule(gng::Rule defaults, bool keep_beta = false) const;

  /// For a new graph of so many points.
  gng::Rule rule_for(Index points, const gng::Goal& goal = {}) const;

  gng::Search search() const {
    return mode == Mode::paper ? gng::Search::every_node : gng::Search::indexed;
  }

 private:
  void declare_rule(SettingList& list, const gng::Rule& defaults);
};

/// A cloud's points, and a model that starts as two nodes among them.
struct GasJob {
  /// In `normalisation`, or else in one around the cloud. It refuses too few points.
  GasJob(const gng::Cloud& cloud, const gng::Rule& rule,
         const gng::Normalisation* normalisation = nullptr);

  /// With a model that has learnt other points.
  GasJob(const gng::Cloud& cloud, gng::Model earlier);

  backends::Job estimate(const GasSettings& settings, const gng::Goal& goal) const;

  /// The goal's error is in the cloud's own units.
  void grow(gng::Backend& backend, const GasSettings& settings, gng::Goal goal,
            const Progress& progress);

  /// Takes the points as the next frame of a stream, on the CPU. Unless the settings have a ratio
  /// for GNG-U, it is that of tracking.
  void follow(const GasSettings& settings);

  gng::Points points;
  gng::Model model;
};

void declare_keep_strays(SettingList& list, bool& keep_strays);

}  // namespace texelnet::jobs
