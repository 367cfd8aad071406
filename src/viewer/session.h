#pragma once

#include "core/reporter.h"
#include "core/settings.h"
#include "viewer/scenes.h"
#include "viewer/viewer.h"

namespace texelnet::viewer {

/// What every scene takes.
struct ViewSettings {
  std::string screenshot, record, output, window = "1280x720";
  std::vector<float> camera;
  Index frames = 150;
  std::optional<Index> steps;
  bool upload = false;
  TrainingOptions training;

  /// `saved` is what the scene's Save button writes, such as "mask".
  void declare(SettingList& list, const std::string& saved);
  void declare_training(SettingList& list);

  bool is_windowed() const { return screenshot.empty() && record.empty(); }
};

struct ViewResult {
  BackendInfo backend;
  bool shared = false;  ///< whether the renderer read the back end's own buffers
  std::string renderer, file, status;
  Index frames = 1, downloaded_bytes = 0;
  std::map<std::string, double> figures;
};

/// Shows one scene in a window, or records it with none.
class Session {
 public:
  /// A window saves to `default_output` if the settings name no file; it then never replaces one.
  Session(const ViewSettings& settings, const std::vector<std::string>& inputs,
          const io::Path& default_output, const std::string& backend, Reporter& reporter);

  const TrainingOptions& options() const { return options_; }

  /// Takes note of the back end that a scene has opened.
  void opened(const Processor& backend, const gl::Sharing& sharing);

  /// Connects a back end to the renderer.
  const gl::Sharing& share(const Processor& backend);

  ViewResult run(const std::unique_ptr<Scene>& scene);

 private:
  const ViewSettings& settings_;
  TrainingOptions options_;
  Reporter& reporter_;
  Viewer viewer_;
  std::unique_ptr<gl::Sharing> sharing_;
  ViewResult result_;
  bool has_told_of_upload_ = false;
};

}  // namespace texelnet::viewer
