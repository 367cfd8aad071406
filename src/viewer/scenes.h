#pragma once

#include "backends/backends.h"
#include "data/preparation.h"
#include "extract/page_model.h"
#include "io/cloud/clouds.h"
#include "som/class_task.h"
#include "viewer/camera.h"

/// The scenes that there are. The back end, the sharing and the data must outlive each.
namespace texelnet::viewer {

struct TrainingOptions {
  io::Path output;   ///< where the model is saved
  double speed = 0;  ///< the most steps a second; 0 for no limit
  bool paused = false;
  std::string show;  ///< the first view; empty for the most telling
  Camera camera;
};

/// A map, or the prototypes of a classifier.
struct MapSceneSetup {
  data::Rows rows;  ///< prepared
  const data::Preparation* preparation = nullptr;
  std::vector<std::string> column_names;

  som::Grid grid;                               ///< of a map
  const som::ByClass* rows_by_class = nullptr;  ///< these three, of a classifier
  std::vector<Index> class_starts;              ///< among the prototypes, and then their end
  std::vector<std::string> class_names;

  Matrix<float> start;
  /// One after the other, each from the units that the last has left.
  std::vector<std::function<std::unique_ptr<som::Trainer>(const Matrix<float>& units)>> phases;
  Index steps = 0;  ///< of all phases
  Index steps_an_epoch = 1;
  std::function<void(Matrix<float> units)> save;
};

/// Its views are "u-matrix", "components", "prototypes" and "data".
std::unique_ptr<Scene> make_map_scene(Processor& backend, const gl::Sharing& sharing,
                                      MapSceneSetup setup, const TrainingOptions& options);

struct GasSceneSetup {
  const gng::Points* points = nullptr;
  gng::Model start;
  gng::Search search = gng::Search::indexed;
  Index signals = 0;
  std::string up = "z";  ///< or "y" or "-y"; for flat points, "-y" if they are pixels
};

std::unique_ptr<Scene> make_gas_scene(gng::Backend& backend, const gl::Sharing& sharing,
                                      const GasSceneSetup& setup, const TrainingOptions& options);

struct StreamsSceneSetup {
  std::vector<std::string> inputs;
  io::CloudOptions cloud;
  gng::Rule rule;
  gng::Search search = gng::Search::indexed;
  Index signals = 0;  ///< for each frame
};

/// With several streams, each model's name gets its stream's number.
std::unique_ptr<Scene> make_streams_scene(gng::Backend& backend, const gl::Sharing& sharing,
                                          const StreamsSceneSetup& setup,
                                          const TrainingOptions& options);

struct PageOptions {
  std::vector<io::Path> pages;
  io::Path output;            ///< where the mask is saved
  std::string show = "side";  ///< or "overlay" or "units"
  int unit = 0;               ///< the hidden unit to show over the whole page, from 1
  std::optional<float> threshold;
  Camera camera;
  bool through_host = false;
  /// Is told of each back end that is opened.
  std::function<void(const mlp::Backend&, const gl::Sharing&)> opened;
};

std::unique_ptr<Scene> make_page_scene(const extract::PageModel& model,
                                       const backends::Request& request,
                                       const PageOptions& options);

}  // namespace texelnet::viewer
