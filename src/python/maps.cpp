#include "arrays.h"
#include "io/model/som_files.h"
#include "jobs/map_job.h"

namespace texelnet::python {
namespace {

jobs::MapSettings map_settings(const Parameters& parameters) {
  auto settings = parameters.settings<jobs::MapSettings>({"size", "start"});
  std::vector<Index> sides;
  parameters.numbers("size", sides, 1, jobs::max_side, 2);
  if (!sides.empty()) settings.size = std::to_string(sides[0]) + "x" + std::to_string(sides.back());
  return settings;
}

/// Each row's unit, and the two errors.
struct BestUnits {
  BestUnits(const som::Grid& grid, std::span<const som::Match> matches)
      : units(matches.size()), quality(som::quality(grid, matches)) {
    std::ranges::transform(matches, units.begin(), &som::Match::unit);
  }

  nb::tuple to_python() {
    return nb::make_tuple(to_numpy(std::move(units)), quality.quantization_error,
                          quality.topographic_error);
  }

  std::vector<std::int32_t> units;
  som::Quality quality;
};

nb::tuple train_map(const nb::dict& values, nb::handle array,
                    const std::vector<std::string>& columns, nb::handle report) {
  const Parameters parameters(values);
  jobs::MapSettings settings = map_settings(parameters);
  std::string backend_name = settings.backend;
  Matrix<float> start;
  if (HostArray<float> given; nb::try_cast(parameters.given("start"), given)) {
    start = copy_of(view_of(given));
  } else {
    parameters.choice("start", settings.start, {"pca", "random"});
  }
  Table table(array);
  som::Map map;
  BestUnits placing = without_gil([&] {
    jobs::MapJob job(settings, table.rows(false), std::move(start));
    som::Backend& backend = table.backend(backend_name, backends::Job::training(job.task));
    backend_name = backend.name();
    Matrix<float> units = backend.make_trainer(job.task)->finish(watching(report));
    const std::vector<som::Match> matches = job.finish(backend, std::move(units));
    map = std::move(job.map);
    return BestUnits(map.grid, matches);
  });
  map.inputs.names = columns;
  parameters.number("n_clusters", map.clusters, 1, map.grid.units());
  return nb::make_tuple(std::move(map), backend_name, placing.to_python());
}

nb::tuple place(const som::Map& map, const nb::dict& values, nb::handle array, nb::handle report) {
  const std::string backend = Parameters(values).backend();
  Table table(array);
  return without_gil([&] {
           return BestUnits(map.grid, table.search(map.preparation, map.units, false, backend,
                                                   watching(report)));
         })
      .to_python();
}

nb::object clusters(const som::Map& map) {
  if (map.clusters == 0) return nb::none();
  return to_numpy(
      without_gil([&] { return som::cluster_units(map.grid, map.units, map.clusters); }));
}

}  // namespace

void bind_maps(nb::module_& module) {
  using som::Map;
  bind_model<Map>(module, "Map", io::decode_map, io::encode_map)
      .def_static("settings", describe_settings<jobs::MapSettings>)
      .def_static("train", train_map)
      .def("place", place)
      .def("clusters", clusters)
      .def_prop_ro("columns", [](const Map& map) { return map.inputs.names; })
      .def_prop_ro("width", [](const Map& map) { return map.preparation.columns; })
      .def_prop_ro("size",
                   [](const Map& map) { return nb::make_tuple(map.grid.width, map.grid.height); })
      .def_ro("cluster_count", &Map::clusters)
      .def_prop_ro("hexagonal", [](const Map& map) { return map.grid.hexagonal; })
      .def_prop_ro("toroid", [](const Map& map) { return map.grid.toroid; })
      .def_prop_ro("cosine", [](const Map& map) { return map.preparation.unit_length; })
      .def("units", [](const Map& map) { return to_numpy(map.preparation.restore(map.units)); })
      .def("hits", [](const Map& map) { return to_numpy(map.hits); })
      .def("u_matrix", [](const Map& map) { return to_numpy(som::u_matrix(map.grid, map.units)); });
}

}  // namespace texelnet::python
