#include "jobs/map_plot.h"

#include <fmt/core.h>

#include "io/file/outputs.h"
#include "io/model/som_files.h"
#include "io/table/labels.h"
#include "jobs/map_job.h"
#include "render/cluster_pictures.h"
#include "render/map_pictures.h"

namespace texelnet::jobs {
namespace {

constexpr Index max_planes = 36, max_markers = 100;

std::vector<render::Plane> component_planes(const PlotSettings& settings, const som::Map& map,
                                            Reporter& reporter) {
  data::Table table = data::array_table(map.preparation.restore(map.units), {});
  table.source = "the map";
  table.is_fcs = !map.inputs.markers.empty();
  for (std::size_t x = 0; x < map.inputs.names.size(); ++x) {
    table.columns[x].name = map.inputs.names[x];
    if (table.is_fcs) table.columns[x].marker = map.inputs.markers[x];
  }
  const std::vector<std::string> titles = map.inputs.titles(table.file_width);
  std::vector<Index> chosen =
      settings.columns.empty() ? table.columns_except({}) : std::vector<Index>();
  for (const std::string& name : settings.columns) chosen.push_back(table.column(name));
  const Index most = settings.kind == PlotSettings::Kind::components ? max_planes : max_markers;
  if (std::ssize(chosen) > most) {
    reporter.note(
        fmt::format("drawing the first {} of {} columns; see --columns", most, chosen.size()));
    chosen.resize(most);
  }
  std::vector<render::Plane> planes;
  for (const Index x : chosen) {
    planes.push_back({titles[x]});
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

/// A plane for each label, with its training rows in each unit.
std::vector<render::Plane> label_planes(const som::Map& map) {
  std::vector<std::string> labels;
  for (const auto& counts : map.label_counts) {
    for (const auto& [label, count] : counts) labels.push_back(label);
  }
  if (labels.empty()) throw Error("the map has no counts of labels; train it with labels");
  const io::Classes classes(labels);
  if (std::ssize(classes.names) > max_markers) throw Error("pies suit up to 100 labels");
  std::vector<render::Plane> planes;
  planes.reserve(classes.names.size());
  for (const std::string& name : classes.names)
    planes.push_back({name, std::vector<float>(map.grid.units())});
  auto which = classes.of_rows.begin();
  for (int unit = 0; unit < map.grid.units(); ++unit) {
    for (const auto& [label, count] : map.label_counts[unit]) {
      if (const Index plane = *which++; plane >= 0) planes[plane].values[unit] = float(count);
    }
  }
  return planes;
}

std::string draw_clusters(const som::Map& map, const std::vector<Index>& clusters,
                          render::PictureFormat format) {
  std::vector<std::string> names(std::ranges::max(clusters) + 1);
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = std::to_string(i);
  return render::draw_classes(map.grid, "Clusters of units", clusters, names, format);
}

}  // namespace

void PlotSettings::declare(SettingList& list) {
  list.choice("--kind", kind, {kind_names.begin(), kind_names.end()},
              "What to draw; umatrix is the U-matrix, and tree the minimum spanning tree");
  list.option("--columns", columns, "The components to draw, by name or number").comma_separated();
  list.option("--clusters", clusters, "The number of clusters to draw").between(1, max_units);
  jobs::declare(list, linkage);
  list.choice("--glyph", glyph, {"star", "pie"},
              "What a unit of the tree shows: a star of its components, or a pie of its labels");
}

std::string draw_map(const som::Map& map, const PlotSettings& settings,
                     render::PictureFormat format, Reporter& reporter) {
  using enum PlotSettings::Kind;
  std::vector<render::Plane> planes;
  const auto unit_clusters = [&] {
    return som::cluster_units(map.grid, map.units, settings.clusters, settings.linkage);
  };
  switch (settings.kind) {
    case tree:
      return settings.glyph == PlotSettings::Glyph::pie
                 ? render::draw_pie_tree(map, unit_clusters(), label_planes(map), format)
                 : render::draw_star_tree(map, unit_clusters(),
                                          component_planes(settings, map, reporter), format);
    case heatmap:
      return render::draw_heat_map(map.hits, unit_clusters(),
                                   component_planes(settings, map, reporter), format);
    case codebook: return render::draw_codebook(map, format);
    case labels: return draw_labels(map, format);
    case clusters: return draw_clusters(map, unit_clusters(), format);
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
