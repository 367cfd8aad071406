#include <fmt/core.h>

#include "io/model/som_files.h"
#include "io/table/labels.h"
#include "render/map_pictures.h"
#include "som_options.h"

namespace texelnet::cli {
namespace {

constexpr Index max_planes = 36;

struct SomPlotArguments {
  std::string model, output, kind = "umatrix";
  std::vector<std::string> columns;
  Index clusters = 5;
};

std::vector<render::Plane> component_planes(const SomPlotArguments& arguments, const som::Map& map,
                                            Console& console) {
  data::Table table = data::array_table(map.preparation.restore(map.units), {});
  table.source = arguments.model;
  for (std::size_t x = 0; x < map.inputs.names.size(); ++x)
    table.columns[x].name = map.inputs.names[x];
  std::vector<Index> chosen =
      arguments.columns.empty() ? table.columns_except({}) : std::vector<Index>();
  for (const std::string& name : arguments.columns) chosen.push_back(table.column(name));
  if (std::ssize(chosen) > max_planes) {
    console.note(fmt::format("drawing the first {} of {} columns; see --columns", max_planes,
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

std::string draw(const SomPlotArguments& arguments, const som::Map& map,
                 render::PictureFormat format, Console& console) {
  const std::string& kind = arguments.kind;
  if (kind == "codebook") return render::draw_codebook(map, format);
  if (kind == "components") {
    return render::draw_planes(map.grid, component_planes(arguments, map, console), format);
  }
  if (kind == "labels") {
    const io::Classes classes(map.labels);
    if (classes.names.empty())
      throw FileError(arguments.model, "the map was trained without labels");
    return render::draw_classes(map.grid, "The commonest label of each unit", classes.of_rows,
                                classes.names, format);
  }
  if (kind == "clusters") {
    const std::vector<Index> clusters = som::cluster_units(map.grid, map.units, arguments.clusters);
    std::vector<std::string> names(std::ranges::max(clusters) + 1);
    for (std::size_t i = 0; i < names.size(); ++i) names[i] = std::to_string(i);
    return render::draw_classes(map.grid, "Clusters of units", clusters, names, format);
  }
  const render::Plane plane = kind == "hits"
                                  ? render::Plane{"Hits: the training rows of each unit",
                                                  {map.hits.begin(), map.hits.end()}}
                                  : render::Plane{"U-matrix: the mean distance to adjacent units",
                                                  som::u_matrix(map.grid, map.units)};
  return render::draw_planes(map.grid, {plane}, format);
}

void run_som_plot(const SomPlotArguments& arguments, Console& console) {
  const Stopwatch total;
  const render::PictureFormat format = render::picture_format(arguments.output);
  check_outputs({arguments.model}, {arguments.output});
  const som::Map map = io::read_map(arguments.model);
  io::write_file(arguments.output, draw(arguments, map, format, console));
  console.summary({{"kind", arguments.kind}, {"seconds", total.seconds()}},
                  fmt::format("{}: {} of {}x{} units", arguments.output, arguments.kind,
                              map.grid.width, map.grid.height));
}

}  // namespace

void add_som_plot(const Command& parent) {
  const auto [command, arguments] = parent.add("plot", "Draw a map", run_som_plot);
  command.option("model", arguments.model, "From som train").required();
  command.option("-o,--output", arguments.output, "The picture: .png or .svg").required();
  command.option("--kind", arguments.kind, "What to draw")
      .one_of({"umatrix", "hits", "components", "labels", "clusters", "codebook"});
  command.option("--columns", arguments.columns, "The components to draw, by name or number")
      .comma_separated();
  command.option("--clusters", arguments.clusters, "How many clusters").between(1, jobs::max_units);
}

}  // namespace texelnet::cli
