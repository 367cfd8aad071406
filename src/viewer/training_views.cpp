#include "viewer/training_views.h"

#include "gng/tracking.h"
#include "io/cloud/frames.h"
#include "io/model/gng_file.h"
#include "io/model/som_files.h"

namespace texelnet::viewer {

void MapView::declare(SettingList& list) {
  input.declare(list);
  list.option("--show", settings.training.show, "The view to start with")
      .one_of({"u-matrix", "components", "prototypes", "data"});
  settings.declare_training(list);
}

void ClassifierView::declare(SettingList& list) {
  input.declare(list);
  list.option("--show", settings.training.show, "The view to start with")
      .one_of({"prototypes", "data"});
  settings.declare_training(list);
}

void GasView::declare(SettingList& list) {
  list.option("input", inputs, "One cloud, table or mask; or videos and folders of frames")
      .required();
  list.option("--signals", signals, "The signals to learn in all, or from each frame of a stream")
      .between(1, 1e15);
  list.option("--up", up, "The cloud's upright axis (z); that of a depth camera is -y")
      .one_of({"z", "y", "-y"});
  gas.declare_online(list, {});
  jobs::declare(list, cloud, true);
  settings.declare_training(list);
}

ViewResult show(const MapView& view, Reporter& reporter) {
  const jobs::MapSettings& own = view.input.settings;
  own.options(1);
  Session session(view.settings, view.input.files(), "map.som", own.backend, reporter);
  jobs::LoadedMap training(view.input, reporter);
  const som::MapTask& task = training.job.task;
  const auto backend = backends::open_som(own.backend, backends::Job::endless());
  MapSceneSetup setup;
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
  return session.run(
      make_map_scene(*backend, session.share(*backend), std::move(setup), session.options()));
}

ViewResult show(const ClassifierView& view, Reporter& reporter) {
  const jobs::ClassSettings& own = view.input.settings;
  const som::PaperRule rule = own.paper_rule();
  Session session(view.settings, view.input.source.files(), "classifier.kohonen",
                  own.wanted_backend(), reporter);
  jobs::ClassJob training = view.input.load(reporter);
  const auto backend = backends::open_som(own.wanted_backend(), backends::Job::endless());
  const auto loaded = backend->load(training.rows);
  training.start(*loaded);
  som::Classifier& model = training.model;
  MapSceneSetup setup;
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
  return session.run(
      make_map_scene(*backend, session.share(*backend), std::move(setup), session.options()));
}

ViewResult show(const GasView& view, Reporter& reporter) {
  const jobs::GasSettings& own = view.gas;
  Session session(view.settings, view.inputs, "graph.gng", own.backend, reporter);
  const auto backend = backends::open_gng(own.backend, backends::Job::endless());
  const std::string& input = view.inputs[0];
  if (view.inputs.size() > 1 || io::holds_frames(input)) {
    const gng::Rule rule = own.rule(gng::tracking_rule);
    const Index signals = view.signals > 0 ? view.signals : gng::tracking_signals * rule.max_nodes;
    for (const std::string& stream : view.inputs) io::require_readable(stream);
    return session.run(make_streams_scene(*backend, session.share(*backend),
                                          {view.inputs, view.cloud, rule, own.search(), signals},
                                          session.options()));
  }
  const gng::Cloud cloud = io::read_cloud(input, jobs::reporting(view.cloud, reporter));
  io::require_graph_format(view.settings.output, cloud.points.columns());
  const jobs::GasJob job = with_file_context(
      input, [&] { return jobs::GasJob(cloud, own.rule_for(cloud.points.rows())); });
  GasSceneSetup setup{&job.points};
  setup.start = job.model;
  const gng::Rule& rule = setup.start.rule;
  setup.search = own.search();
  setup.signals = view.signals > 0 ? view.signals
                                   : Index{rule.max_nodes - 2} * rule.lambda +
                                         gng::Goal{}.settle * rule.max_nodes;
  setup.up = !view.up.empty()                                ? view.up
             : io::cloud_kind(input) == io::CloudKind::image ? "-y"
                                                             : "z";
  return session.run(make_gas_scene(*backend, session.share(*backend), setup, session.options()));
}

}  // namespace texelnet::viewer
