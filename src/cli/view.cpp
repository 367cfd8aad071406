#include <fmt/core.h>

#include "class_training.h"
#include "gng/fitting.h"
#include "gng/tracking.h"
#include "gng_options.h"
#include "interrupt.h"
#include "io/cloud/frames.h"
#include "io/image/image.h"
#include "io/image/image_folders.h"
#include "io/image/video.h"
#include "io/model/gng_file.h"
#include "io/model/model_file.h"
#include "io/model/som_files.h"
#include "map_training.h"
#include "viewer/scenes.h"
#include "viewer/viewer.h"

namespace texelnet::cli {
namespace {

struct Common {
  std::string screenshot, record, output, window = "1280x720";
  std::vector<float> camera;
  Index frames = 150, steps = -1;
  bool upload = false;
  viewer::TrainingOptions training;

  bool is_windowed() const { return screenshot.empty() && record.empty(); }
};

/// The part of `view` that is the same for every scene.
class Session {
 public:
  /// `usual_output` is saved to from a window if -o is not given; it then never replaces a file.
  Session(const Common& common, const std::vector<std::string>& inputs,
          const io::Path& usual_output, const std::string& backend, Console& console)
      : common_(common),
        options_(checked_options(inputs, usual_output)),
        console_(console),
        viewer_(window_size(), common.is_windowed(), backend == "auto" || backend == "cuda") {}

  const viewer::TrainingOptions& options() const { return options_; }

  void opened(const Processor& backend, const gl::Sharing& sharing) {
    result_.update(describe(backend));
    result_["shared"] = sharing.detour().empty();
    if (!sharing.detour().empty() && !std::exchange(has_told_, true)) {
      console_.note("what is drawn is uploaded from the host, because " + sharing.detour());
    }
  }

  const gl::Sharing& share(const Processor& backend) {
    sharing_ = backends::make_sharing(backend, common_.upload);
    opened(backend, *sharing_);
    return *sharing_;
  }

  void run(const std::unique_ptr<viewer::Scene>& scene) {
    const Index bytes_before = backends::downloaded_bytes();
    Index frames = 1;
    if (common_.is_windowed()) {
      const Interrupt interrupt;
      frames = viewer_.show(*scene, Interrupt::has_come);
    } else if (!common_.record.empty()) {
      const Interrupt interrupt;
      frames = viewer_.record(*scene, common_.record, common_.frames,
                              Interrupt::watching(console_.progress("recording")));
    } else {
      scene->advance(common_.steps < 0 ? PTRDIFF_MAX : common_.steps);
      viewer_.draw(*scene);
    }
    result_.update({{"renderer", gl::renderer()},
                    {"frames", frames},
                    {"downloaded_bytes", backends::downloaded_bytes() - bytes_before}});
    if (!common_.screenshot.empty()) io::write_colour(common_.screenshot, viewer_.picture());
    if (!common_.is_windowed() && !common_.output.empty()) scene->save();
    for (const auto& [key, value] : scene->figures()) {
      result_[key] = key == "steps" || key == "nodes" ? Json(Index(value)) : Json(value);
    }
    result_["seconds"] = total_.seconds();
    const std::string& file = common_.record.empty() ? common_.screenshot : common_.record;
    console_.summary(result_,
                     fmt::format("{}{}{}; {} frame{} on {}", file, file.empty() ? "" : ": ",
                                 scene->status(), frames, frames == 1 ? "" : "s", gl::renderer()));
  }

 private:
  static void check(const Common& common, const std::vector<std::string>& inputs) {
    if (!common.screenshot.empty() && io::extension(common.screenshot) != ".png") {
      throw UsageError(common.screenshot + ": the name must end in .png");
    }
    if (!common.record.empty()) io::require_video_extension(common.record);
    if (common.steps >= 0 && (common.is_windowed() || !common.record.empty()))
      throw UsageError("--steps is for --screenshot alone");
    if (common.camera.size() > 3) throw UsageError("--camera takes a zoom, a yaw and a pitch");
    if (!common.camera.empty() && common.camera[0] <= 0)
      throw UsageError("the zoom of --camera must be more than 0");
    for (const std::string& input : inputs)
      check_outputs({input}, {common.screenshot, common.record, common.output});
  }

  glm::ivec2 window_size() const {
    const auto [width, height] = jobs::parse_sides(common_.window);
    if (std::min(width, height) < 120 || std::max(width, height) > 8192)
      throw UsageError("a side of --window is from 120 to 8192 pixels");
    return {width, height};
  }

  viewer::TrainingOptions checked_options(const std::vector<std::string>& inputs,
                                          const io::Path& usual_output) const {
    check(common_, inputs);
    viewer::TrainingOptions options = common_.training;
    options.output = common_.output.empty() ? usual_output : io::Path(common_.output);
    for (int number = 2; common_.output.empty() && exists(options.output); ++number) {
      options.output = fmt::format("{}{}{}", usual_output.stem().string(), number,
                                   usual_output.extension().string());
    }
    const std::array settings{&options.camera.zoom, &options.camera.yaw, &options.camera.pitch};
    for (std::size_t i = 0; i < common_.camera.size(); ++i) *settings.at(i) = common_.camera[i];
    options.camera.pitch = std::clamp(options.camera.pitch, -89.0F, 89.0F);
    return options;
  }

  Stopwatch total_;
  const Common& common_;
  viewer::TrainingOptions options_;
  Console& console_;
  viewer::Viewer viewer_;
  std::unique_ptr<gl::Sharing> sharing_;
  Json result_;
  bool has_told_ = false;
};

struct PageArguments : Common {
  std::vector<std::string> inputs;
  std::string model = "ink";
  float threshold = -1;
  viewer::PageOptions page;
  backends::Request request;
};

void view_page(const PageArguments& arguments, Console& console) {
  viewer::PageOptions options = arguments.page;
  for (const std::string& input : arguments.inputs) {
    std::ranges::copy(io::list_images(input), std::back_inserter(options.pages));
  }
  if (!arguments.output.empty()) io::require_image_extension(arguments.output);
  std::vector<std::string> inputs(options.pages.begin(), options.pages.end());
  inputs.push_back(arguments.model);
  Session session(arguments, inputs, "mask.png", arguments.request.name, console);
  options.output = session.options().output;
  options.camera = session.options().camera;
  options.through_host = arguments.upload;
  if (arguments.threshold >= 0) options.threshold = arguments.threshold;
  options.opened = [&](const Processor& backend, const gl::Sharing& sharing) {
    session.opened(backend, sharing);
  };
  session.run(
      viewer::make_page_scene(io::read_image_model(arguments.model), arguments.request, options));
}

struct SomArguments : Common {
  MapArguments map;
};

void view_som(const SomArguments& arguments, Console& console) {
  const MapArguments& own = arguments.map;
  own.options(1);
  Session session(arguments, {own.data, own.samples.labels_file, own.start}, "map.som", own.backend,
                  console);
  MapTraining training(own, Ranks::alone());
  const som::MapTask& task = training.job.task;
  const auto backend = backends::open_som(own.backend, backends::Job::endless());
  viewer::MapSceneSetup setup;
  setup.rows = task.rows;
  setup.preparation = &training.job.map.preparation;
  setup.column_names = training.job.map.inputs.names;
  setup.grid = task.options.grid;
  setup.start = task.start;
  setup.phases.emplace_back(
      [&](const Matrix<float>& /*units*/) { return backend->make_trainer(task); });
  setup.steps = task.steps();
  setup.steps_an_epoch = task.options.online ? task.rows.rows() : 1;
  setup.save = [&](Matrix<float> units) {
    training.finish(*backend, std::move(units));
    io::write_map(session.options().output, training.job.map);
  };
  for (const std::string& note : training.samples.notes) console.note(note);
  session.run(viewer::make_map_scene(*backend, session.share(*backend), std::move(setup),
                                     session.options()));
}

struct KohonenArguments : Common {
  ClassArguments classes;
};

void view_kohonen(const KohonenArguments& arguments, Console& console) {
  const ClassArguments& own = arguments.classes;
  const som::PaperRule rule = own.paper_rule();
  Session session(arguments, {own.data, own.samples.labels_file}, "classifier.kohonen",
                  own.wanted_backend(), console);
  std::vector<std::string> notes;
  jobs::ClassJob training = read_class_job(own, notes);
  const auto backend = backends::open_som(own.wanted_backend(), backends::Job::endless());
  const auto loaded = backend->load(training.rows);
  training.start(*loaded);
  som::Classifier& model = training.model;
  viewer::MapSceneSetup setup;
  setup.rows = training.rows.vectors;
  setup.preparation = &model.preparation;
  setup.column_names = model.inputs.names;
  setup.rows_by_class = &training.rows;
  setup.class_starts = model.prototypes.starts;
  setup.class_names = model.classes;
  setup.start = model.prototypes.vectors;
  setup.phases.emplace_back([&](const Matrix<float>& units) {
    return loaded->make_trainer({units, model.prototypes.starts}, rule);
  });
  setup.steps = rule.epochs + (own.refine ? own.glvq.epochs : 0);
  if (own.refine) {
    setup.phases.emplace_back([&](const Matrix<float>& units) {
      const som::ByClass start{units, model.prototypes.starts};
      return loaded->make_trainer(start, som::fitted(own.glvq, training.rows, start));
    });
  }
  setup.save = [&](Matrix<float> units) {
    model.prototypes.vectors = std::move(units);
    io::write_classifier(session.options().output, model);
  };
  for (const std::string& note : notes) console.note(note);
  session.run(viewer::make_map_scene(*backend, session.share(*backend), std::move(setup),
                                     session.options()));
}

struct GngArguments : Common {
  std::vector<std::string> inputs;
  std::string up;
  Index signals = 0;
  GasArguments gas;
};

void view_gng(const GngArguments& arguments, Console& console) {
  const GasArguments& own = arguments.gas;
  Session session(arguments, arguments.inputs, "graph.gng", own.backend, console);
  const auto backend = backends::open_gng(own.backend, backends::Job::endless());
  const std::string& input = arguments.inputs[0];
  if (arguments.inputs.size() > 1 || io::holds_frames(input)) {
    const gng::Rule rule = own.rule(gng::tracking_rule);
    const Index signals =
        arguments.signals > 0 ? arguments.signals : gng::tracking_signals * rule.max_nodes;
    for (const std::string& stream : arguments.inputs) io::require_readable(stream);
    session.run(viewer::make_streams_scene(
        *backend, session.share(*backend),
        {arguments.inputs, own.cloud_options(), rule, own.search(), signals}, session.options()));
    return;
  }
  const gng::Cloud cloud = io::read_cloud(input, own.cloud_options());
  io::require_graph_format(arguments.output, cloud.points.columns());
  const jobs::GasJob job = with_file_context(
      input, [&] { return jobs::GasJob(cloud, own.rule_for(cloud.points.rows())); });
  viewer::GasSceneSetup setup{&job.points};
  setup.start = job.model;
  const gng::Rule& rule = setup.start.rule;
  setup.search = own.search();
  setup.signals = arguments.signals > 0 ? arguments.signals
                                        : Index{rule.max_nodes - 2} * rule.lambda +
                                              gng::Goal{}.settle * rule.max_nodes;
  setup.up = !arguments.up.empty()                           ? arguments.up
             : io::cloud_kind(input) == io::CloudKind::image ? "-y"
                                                             : "z";
  session.run(viewer::make_gas_scene(*backend, session.share(*backend), setup, session.options()));
}

void declare(const Command& command, Common& common, const std::string& saved) {
  command.option("--screenshot", common.screenshot,
                 "With no window: draw one frame into this .png");
  command.option("--record", common.record,
                 "With no window: draw a film into this .mp4, .mkv, .webm or .gif");
  command.option("--frames", common.frames, "Of the film, at 30 a second").between(1, 1e6);
  command.option("--window", common.window, "The size of the window or the picture");
  command.option("--camera", common.camera, "ZOOM[,YAW[,PITCH]], the angles in degrees (1,30,30)")
      .comma_separated()
      .between(-360, 2000);
  command.option("-o,--output", common.output,
                 "Where Save writes the " + saved + "; with no window, it is written at the end");
  command.flag("--upload", common.upload, "Copy CUDA's results through the host, to compare");
}

void declare_training(const Command& command, Common& common) {
  declare(command, common, "model");
  command.option("--steps", common.steps, "Before the screenshot (all)")
      .without_default()
      .between(0, 1e15);
  command
      .option("--speed", common.training.speed, "In a window: the most steps a second (no limit)")
      .between(1e-3, 1e12);
  command.flag("--paused", common.training.paused, "In a window: wait at the start");
}

}  // namespace

void add_view(const Command& parent) {
  {
    const auto [command, arguments] =
        parent.add("page", "A scan, its mask and the hidden units", view_page);
    command.option("input", arguments.inputs, "Images, or folders of them").required();
    command.option("-m,--model", arguments.model, "A bundled model's name, or a file");
    command.option("--show", arguments.page.show, "The first view")
        .one_of({"side", "overlay", "units"});
    command.option("--unit", arguments.page.unit, "Show this hidden unit, from 1").between(1, 1e6);
    command
        .option("--threshold", arguments.threshold,
                "Text is where the output exceeds this (the model's)")
        .without_default()
        .between(0, 1);
    command.backend_options(arguments.request);
    declare(command, arguments, "mask");
  }
  {
    const auto [command, arguments] = parent.add("som", "A map, while it trains", view_som);
    arguments.map.declare(command);
    command.option("--show", arguments.training.show, "The first view")
        .one_of({"u-matrix", "components", "prototypes", "data"});
    declare_training(command, arguments);
  }
  {
    const auto [command, arguments] =
        parent.add("kohonen", "A classifier's prototypes, while they train", view_kohonen);
    arguments.classes.declare(command);
    command.option("--show", arguments.training.show, "The first view")
        .one_of({"prototypes", "data"});
    declare_training(command, arguments);
  }
  const auto [command, arguments] =
      parent.add("gng", "A graph that grows over a cloud, or graphs that track streams", view_gng);
  command
      .option("input", arguments.inputs,
              "One cloud, table or mask; or videos and folders of frames")
      .required();
  command.option("--nodes", arguments.gas.given.max_nodes, "The most (as in gng fit and gng track)")
      .without_default()
      .between(2, gng::most_nodes);
  command.option("--signals", arguments.signals, "In all, or for each frame of a stream")
      .between(1, 1e15);
  command.option("--mode", arguments.gas.mode, "Both give the same graph")
      .one_of({"exact", "paper"});
  command.option("--foreground", arguments.gas.foreground, "Of images and video")
      .one_of({"auto", "dark", "light", "moving"});
  command.option("--up", arguments.up, "The cloud's upright axis (z); a depth camera's is -y")
      .one_of({"z", "y", "-y"});
  arguments.gas.declare(command, {});
  declare_training(command, arguments);
}

}  // namespace texelnet::cli
