#include <nanobind/stl/map.h>

#include "arrays.h"
#include "io/model/som_files.h"
#include "jobs/map_plot.h"
#include "jobs/mapping.h"

namespace texelnet::python {
namespace {

using Names = std::vector<std::string>;
using Weights = nb::ndarray<const float, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

jobs::MapSettings map_settings(const Parameters& parameters) {
  auto settings = parameters.settings<jobs::MapSettings>({"size", "start"});
  std::vector<Index> sides;
  parameters.numbers("size", sides, 1, jobs::max_side, 2);
  if (!sides.empty()) settings.size = std::to_string(sides[0]) + "x" + std::to_string(sides.back());
  return settings;
}

/// The codebook to start from, or none if the start has a name.
Matrix<float> given_start(const Parameters& parameters, jobs::MapSettings& settings) {
  if (HostArray<float> given; nb::try_cast(parameters.given("start"), given))
    return copy_of(view_of(given));
  parameters.choice("start", settings.start, {"pca", "random"});
  return {};
}

void read_clustering(const Parameters& parameters, som::Map& map) {
  map.clusters = 0;
  parameters.number("n_clusters", map.clusters, 1, map.grid.units());
  SettingList list;
  jobs::declare(list, map.linkage);
  parameters.read(list);
}

/// Each row's unit and its distance to it, and the two errors.
struct BestUnits {
  BestUnits(const som::Grid& grid, std::span<const som::Match> matches)
      : units(matches.size()), distances(matches.size()), quality(som::quality(grid, matches)) {
    for (std::size_t row = 0; row < matches.size(); ++row) {
      units[row] = matches[row].unit;
      distances[row] = matches[row].unit < 0 ? NAN : matches[row].distance;
    }
  }

  nb::tuple to_python() {
    return nb::make_tuple(to_numpy(std::move(units)), quality.quantization_error,
                          quality.topographic_error, to_numpy(std::move(distances)));
  }

  std::vector<std::int32_t> units;
  std::vector<float> distances;
  som::Quality quality;
};

/// With an `earlier` map, it goes on with that.
nb::tuple train_map(const nb::dict& values, nb::handle array, const Names& columns,
                    const Names& labels, const Weights& weights, const som::Map* earlier,
                    nb::handle report) {
  const Parameters parameters(values);
  jobs::MapSettings settings = map_settings(parameters);
  std::string backend_name =
      settings.backend == "auto" && weights.size() > 0 ? "cpu" : settings.backend;
  Matrix<float> start = given_start(parameters, settings);
  Table table(array);
  som::Map map;
  BestUnits placing = without_gil([&] {
    const std::span<const float> each(weights.data(), weights.size());
    jobs::MapJob job = earlier != nullptr
                           ? jobs::MapJob(settings, table.rows(false), *earlier, each)
                           : jobs::MapJob(settings, table.rows(false), std::move(start), each);
    som::Backend& backend = table.backend(backend_name, backends::Job::training(job.task));
    backend_name = backend.name();
    Matrix<float> units = backend.make_trainer(job.task)->finish(watching(report));
    const std::vector<som::Match> matches = job.finish(backend, std::move(units));
    map = std::move(job.map);
    jobs::count_labels(map, matches, labels);
    return BestUnits(map.grid, matches);
  });
  if (earlier == nullptr) map.inputs.names = columns;
  read_clustering(parameters, map);
  return nb::make_tuple(std::move(map), backend_name, placing.to_python());
}

nb::tuple train_on_files(const nb::dict& values, const Names& paths, const nb::dict& reading,
                         nb::handle report) {
  const Parameters parameters(values);
  auto input = Parameters(reading).settings<jobs::MapInput>();
  input.source.paths = paths;
  input.settings = map_settings(parameters);
  if (!given_start(parameters, input.settings).empty())
    parameters.refuse("start", "'pca' or 'random' for files");
  CallReporter reporter(report);
  som::Map map;
  std::string backend_name;
  BestUnits placing = without_gil([&] {
    const backends::CudaContextGuard guard;
    jobs::LoadedMap loaded(input, reporter);
    const som::MapTask& task = loaded.job.task;
    const auto backend = backends::open_som(input.settings.backend, backends::Job::training(task));
    backend_name = backend->name();
    const std::vector<som::Match> matches =
        loaded.finish(*backend, backend->make_trainer(task)->finish(watching(report)));
    map = std::move(loaded.job.map);
    return BestUnits(map.grid, matches);
  });
  read_clustering(parameters, map);
  return nb::make_tuple(std::move(map), backend_name, placing.to_python(), reporter.said);
}

/// The samples, the columns, the counts, the shares, the medians and the notes.
nb::tuple map_files(const som::Map& map, const Names& paths, const nb::dict& values,
                    nb::handle report) {
  auto mapping = Parameters(values).settings<jobs::Mapping>();
  mapping.source.paths = paths;
  mapping.clusters = map.clusters;
  mapping.linkage = map.linkage;
  CallReporter reporter(report);
  jobs::MappedSamples mapped = without_gil([&] {
    const backends::CudaContextGuard guard;
    return jobs::map_samples(map, mapping, true, reporter);
  });
  for (std::string& name : mapped.samples) name = valid_utf8(name);
  return nb::make_tuple(mapped.samples, map.inputs.titles(map.preparation.columns),
                        to_numpy(std::move(mapped.counts)), to_numpy(std::move(mapped.shares)),
                        to_numpy(std::move(mapped.medians)), reporter.said);
}

/// A file's rows as the map takes them, and the notes.
nb::tuple read_rows(const som::Map& map, const std::string& path) {
  io::Samples samples = without_gil([&] {
    return io::read_samples(path, {}, {map.inputs, map.preparation.columns});
  });
  return nb::make_tuple(to_numpy(data::Rows(samples.rows).to_dense()), samples.notes);
}

nb::object transformed(const som::Map& map, const HostArray<float>& array) {
  Matrix<float> rows = copy_of(view_of(array));
  if (rows.columns() != map.preparation.columns) throw Error("the rows do not fit the model");
  io::transform_markers(map.inputs, rows);
  return to_numpy(std::move(rows));
}

/// The bytes of the picture, and the notes.
nb::tuple draw(const som::Map& map, const nb::dict& values, const std::string& name) {
  const auto settings = Parameters(values).settings<jobs::PlotSettings>();
  CallReporter reporter{nb::none()};
  const std::string file = without_gil(
      [&] { return jobs::draw_map(map, settings, render::picture_format(name), reporter); });
  return nb::make_tuple(nb::bytes(file.data(), file.size()), reporter.said);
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
  return to_numpy(without_gil(
      [&] { return som::cluster_units(map.grid, map.units, map.clusters, map.linkage); }));
}

}  // namespace

void bind_maps(nb::module_& module) {
  using som::Map;
  bind_model<Map>(module, "Map", io::decode_map, io::encode_map)
      .def_static("settings", describe_settings<jobs::MapSettings>)
      .def_static("train", train_map, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
                  nb::arg().none(), nb::arg())
      .def_static("train_on_files", train_on_files)
      .def("map_files", map_files)
      .def("read_rows", read_rows)
      .def("transformed", transformed)
      .def("draw", draw)
      .def_ro("labels", &Map::labels)
      .def_ro("label_counts", &Map::label_counts)
      .def_prop_ro("linkage", [](const Map& map) { return som::linkage_names[int(map.linkage)]; })
      .def_prop_ro("compensates", [](const Map& map) { return map.inputs.channels.compensates; })
      .def_prop_ro("transform", [](const Map& map) { return map.inputs.channels.transform.text(); })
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
