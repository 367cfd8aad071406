#include "jobs/map_plot.h"

#include <fmt/core.h>

#include "io/file/outputs.h"
#include "io/model/som_files.h"
#include "io/table/labels.h"
#include "render/map_pictures.h"

namespace texelnet::jobs {
namespace {

constexpr Index max_planes = 36;

std::vector<render::Plane> component_planes(const PlotSettings& settings, const som::Map& map,
                                            Reporter& reporter) {
  data::Table table = data::array_table(map.preparation.restore(map.units), {});
  table.source = "the map";
  for (std::size_t x = 0; x < map.inputs.names.size(); ++x)
    table.columns[x].name = map.inputs.names[x];
  std::vector<Index> chosen =
      settings.columns.empty() ? table.columns_except({}) : std::vector<Index>();
  for (const std::string& name : settings.columns) chosen.push_back(table.column(name));
  if (std::ssize(chosen) > max_planes) {
    reporter.note(fmt::format("drawing the first {} of {} columns; see --columns", max_planes,
                              chosen.size()));
    chosen.resize(max_planes);
  }
  std::vector<render::Plane> planes;
  for (const Index x : chosen) {
    planes.push_back({table.has_header() ? table.columns[x].name : table.describe(x)});
    for (Index unit = 0; unit < table.rows(); ++unit)
      planes.back().values.push_back(table.values(unit, x));
  }
  return planes;
}

std::string draw_labels(const som::Map& map, render::PictureFormat format) {
  const io::Classes classes(map.labels);
  if (classes.names.empty()) throw Error("the map was trained without labels");
  return render::draw_classes(map.grid, "The commonest label of each unit", classes.of_rows,
                              classes.names, format);
}

std::string draw_clusters(const som::Map& map, Index count, render::PictureFormat format) {
  const std::vector<Index> clusters = som::cluster_units(map.grid, map.units, count);
  std::vector<std::string> names(std::ranges::max(clusters) + 1);
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = std::to_string(i);
  return render::draw_classes(map.grid, "Clusters of units", clusters, names, format);
}

}  // namespace

void PlotSettings::declare(SettingList& list) {
  list.choice("--kind", kind, {kind_names.begin(), kind_names.end()},
              "What to draw; umatrix is the U-matrix");
  list.option("--columns", columns, "The components to draw, by name or number").comma_separated();
  list.option("--clusters", clusters, "The number of clusters to draw").between(1, max_units);
}

std::string draw_map(const som::Map& map, const PlotSettings& settings,
                     render::PictureFormat format, Reporter& reporter) {
  using enum PlotSettings::Kind;
  std::vector<render::Plane> planes;
  switch (settings.kind) {
    case codebook: return render::draw_codebook(map, format);
    case labels: return draw_labels(map, format);
    case clusters: return draw_clusters(map, settings.clusters, format);
    case components: planes = component_planes(settings, map, reporter); break;
    case hits:
      planes = {{"Hits: the training rows of each unit", {map.hits.begin(), map.hits.end()}}};
      break;
    case umatrix:
      planes = {
          {"U-matrix: the mean distance to adjacent units", som::u_matrix(map.grid, map.units)}};
      break;
  }
  return render::draw_planes(map.grid, planes, format);
}

void MapPlot::declare(SettingList& list) {
  list.option("model", model, "A map that som train wrote").required();
  list.option("-o,--output", output, "The picture to write: .png or .svg").required();
  settings.declare(list);
}

som::Grid plot_map(const MapPlot& plot, Reporter& reporter) {
  const render::PictureFormat format = render::picture_format(plot.output);
  io::check_outputs({plot.model}, {plot.output});
  const som::Map map = io::read_map(plot.model);
  const auto draw = [&] { return draw_map(map, plot.settings, format, reporter); };
  io::write_file(plot.output, with_file_context(plot.model, draw));
  return map.grid;
}

}  // namespace texelnet::jobs
