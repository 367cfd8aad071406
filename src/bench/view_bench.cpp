#include "bench/view_bench.h"

#include <fmt/core.h>

#include "bench/gng_bench.h"
#include "bench/som_bench.h"
#include "gng/fitting.h"
#include "viewer/scenes.h"
#include "viewer/viewer.h"

namespace texelnet::bench {
namespace {

using MakeScene = std::function<std::unique_ptr<viewer::Scene>(const gl::Sharing&)>;

/// The scene itself, without the panel and its times.
ColourImage last_frame(viewer::Viewer& viewer, viewer::Scene& scene) {
  const render::Area area = viewer.draw(scene);
  const ColourImage whole = viewer.picture();
  ColourImage part(Index(area.size.y), Index(area.size.x));
  copy(whole.view().block({Index(area.corner.x), 0, part.columns(), part.rows()}), part.view());
  return part;
}

void time_scene(viewer::Viewer& viewer, const Processor& backend, const std::string& work,
                double alone, const MakeScene& make_scene, Report& report) {
  std::optional<ColourImage> uploaded;
  for (const bool through_host : {true, false}) {
    if (!through_host && !backends::capabilities(backend.name()).device_memory) break;
    const auto sharing = backends::make_sharing(backend, through_host);
    const auto scene = make_scene(*sharing);
    scene->advance(0);
    viewer.draw(*scene);
    const Index bytes_before = backends::downloaded_bytes();
    const Stopwatch watch;
    const Index frames = viewer.show(*scene, [&] { return !scene->is_running(); });
    const double seconds = watch.seconds();
    Json row{{"work", work},
             {"path", backend.name() + (sharing->detour().empty() ? ", shared" : ", uploaded")},
             {"downloaded_bytes", backends::downloaded_bytes() - bytes_before}};
    const ColourImage frame = last_frame(viewer, *scene);
    if (report.check(row, double(frame != uploaded.value_or(frame)), 0)) {
      row.update({{"alone_seconds", alone},
                  {"seconds", seconds},
                  {"rate_kept", alone / seconds},
                  {"frames_a_second", double(frames) / seconds}});
    }
    uploaded = frame;
    report.add_row(row);
  }
}

void time_gas(viewer::Viewer& viewer, gng::Backend& backend, const ViewSizes& sizes,
              Report& report) {
  const gng::Cloud cloud = hills(sizes.points);
  gng::Model model;
  model.normalisation = gng::Normalisation::around(cloud);
  model.rule = {.max_nodes = sizes.nodes, .beta = gng::Rule::default_beta(sizes.nodes)};
  const gng::Points points = model.normalisation.apply(cloud);
  model.graph = gng::first_graph(points, 0);
  const auto learn = [&](Index signals) {
    gng::fit(backend, points, model.graph, model.rule, gng::Search::indexed, {.signals = signals});
  };
  learn(1000);
  // It is full-grown for more than half of the run.
  const Index signals = Index{sizes.nodes} * 1100;
  const double alone = wall_clock([&] { learn(signals); });
  time_scene(
      viewer, backend, fmt::format("gas, {} nodes", sizes.nodes), alone,
      [&](const gl::Sharing& sharing) {
        return viewer::make_gas_scene(backend, sharing,
                                      {&points, model, gng::Search::indexed, signals}, {});
      },
      report);
}

void time_map(viewer::Viewer& viewer, som::Backend& backend, const ViewSizes& sizes,
              const Options& options, Report& report) {
  const Matrix<float> rows = gaussian_mixture(sizes.rows, sizes.columns, options.seed);
  const som::Grid grid{sizes.side, sizes.side};
  const som::MapTask task{
      rows,
      som::pca_start(data::HostRows(rows), grid),
      {.grid = grid,
       .radius = {som::default_radius(grid), 1},
       .epochs = backends::capabilities(backend.name()).on_host ? divide_up(sizes.epochs, 100)
                                                                : sizes.epochs}};
  const auto trainer = backend.make_trainer(task);
  const double alone = backend.time([&] { trainer->step(task.steps()); });
  const data::Preparation none;
  viewer::MapSceneSetup setup;
  setup.rows = rows;
  setup.preparation = &none;
  setup.grid = grid;
  setup.start = task.start;
  setup.phases.emplace_back(
      [&](const Matrix<float>& /*units*/) { return backend.make_trainer(task); });
  setup.steps = task.steps();
  time_scene(
      viewer, backend,
      fmt::format("map, {0}x{0}, {1} x {2}", sizes.side, sizes.rows, sizes.columns), alone,
      [&](const gl::Sharing& sharing) {
        return viewer::make_map_scene(backend, sharing, setup, {.show = "u-matrix"});
      },
      report);
}

}  // namespace

Report bench_view(const ViewSizes& sizes, const Options& options) {
  Report report("Training while it is drawn, at 1280 x 720",
                {{"work", "work"},
                 {"path", "back end"},
                 {"alone_seconds", "alone, s", "{:.2f}"},
                 {"seconds", "drawn, s", "{:.2f}"},
                 {"rate_kept", "rate kept, %", "{:.0f}", 100},
                 {"frames_a_second", "frames/s", "{:.1f}"},
                 {"downloaded_bytes", "to the host, kB", "{:.1f}", 1e-3}});
  viewer::Viewer viewer({1280, 720}, false, options.wants("cuda"));
  for (const std::string name : {"cuda", "cpu"}) {
    if (!options.wants(name)) continue;
    const auto gas = report.open_with([&] { return backends::open_gng(name); });
    if (!gas) continue;
    time_gas(viewer, *gas, sizes, report);
    time_map(viewer, *backends::open_som(name), sizes, options, report);
  }
  report.add_note(fmt::format("Drawn by {}, at {} frames/s at most.", gl::renderer(),
                              viewer::Viewer::frame_rate));
  return report;
}

}  // namespace texelnet::bench
