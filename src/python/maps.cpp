#include <nanobind/stl/map.h>

#include "io/model/som_files.h"
#include "jobs/map_plot.h"
#include "jobs/mapping.h"
#include "loaded.h"

namespace texelnet::python {
namespace {

using Names = std::vector<std::string>;
using Weights = nb::ndarray<const float, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

struct Map : som::Map {
  explicit Map(som::Map map) : som::Map(std::move(map)) {}

  std::unique_ptr<Loaded<som::LoadedUnits>> loaded = std::make_unique<Loaded<som::LoadedUnits>>();
};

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

/// Each row's unit, and the two errors.
nb::tuple to_python(som::Placement placement) {
  return nb::make_tuple(to_numpy(std::move(placement.winners)),
                        placement.quality.quantization_error, placement.quality.topographic_error);
}

/// With an `earlier` map, it goes on with that.
nb::tuple train_map(const nb::dict& values, nb::handle array, const Names& columns,
                    const Names& labels, const Weights& weights, const Map* earlier,
                    nb::handle report) {
  const Parameters parameters(values);
  jobs::MapSettings settings = map_settings(parameters);
  std::string backend_name =
      settings.backend == "auto" && weights.size() > 0 ? "cpu" : settings.backend;
  Matrix<float> start = given_start(parameters, settings);
  Table table(array);
  som::Map map;
  som::Placement placement = without_gil([&] {
    const std::span<const float> each(weights.data(), weights.size());
    if (each.empty() && !settings.map.online) {
      table.move_to_device(backend_name, [&](const data::Rows& rows) {
        if (earlier != nullptr) return backends::Job::search(rows, earlier->grid.units(), 3);
        const som::MapOptions options = settings.options(rows.rows());
        return backends::Job::search(rows, options.grid.units(), options.epochs + 1);
      });
    }
    jobs::MapJob job = earlier != nullptr
                           ? jobs::MapJob(settings, table.rows(false), *earlier, each)
                           : jobs::MapJob(settings, table.rows(false), std::move(start), each);
    som::Backend& backend = table.backend(backend_name, backends::Job::training(job.task));
    backend_name = backend.name();
    som::Placement found = job.train(backend, watching(report));
    map = std::move(job.map);
    jobs::count_labels(map, found.winners, labels);
    return found;
  });
  if (earlier == nullptr) map.inputs.names = columns;
  read_clustering(parameters, map);
  return nb::make_tuple(Map(std::move(map)), backend_name, to_python(std::move(placement)));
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
  som::Placement placement = without_gil([&] {
    const backends::CudaContextGuard guard;
    jobs::LoadedMap loaded(input, reporter);
    const som::MapTask& task = loaded.job.task;
    const auto backend = backends::open_som(input.settings.backend, backends::Job::training(task));
    backend_name = backend->name();
    som::Placement found = loaded.job.train(*backend, watching(report));
    map = std::move(loaded.job.map);
    jobs::count_labels(map, found.winners, loaded.samples.labels);
    return found;
  });
  read_clustering(parameters, map);
  return nb::make_tuple(Map(std::move(map)), backend_name, to_python(std::move(placement)),
                        reporter.said);
}

/// The samples, the columns, the counts, the shares, the medians and the notes.
nb::tuple map_files(const Map& map, const Names& paths, const nb::dict& values, nb::handle report) {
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
nb::tuple read_rows(const Map& map, const std::string& path) {
  io::Samples samples = without_gil([&] {
    return io::read_samples(path, {}, {map.inputs, map.preparation.columns});
  });
  return nb::make_tuple(to_numpy(data::Rows(samples.rows).to_dense()), samples.notes);
}

nb::object transformed(const Map& map, const HostArray<float>& array) {
  Matrix<float> rows = copy_of(view_of(array));
  if (rows.columns() != map.preparation.columns) throw Error("the rows do not fit the model");
  io::transform_markers(map.inputs, rows);
  return to_numpy(std::move(rows));
}

/// The bytes of the picture, and the notes.
nb::tuple draw(const Map& map, const nb::dict& values, const std::string& name) {
  const auto settings = Parameters(values).settings<jobs::PlotSettings>();
  CallReporter reporter{nb::none()};
  const std::string file = without_gil(
      [&] { return jobs::draw_map(map, settings, render::picture_format(name), reporter); });
  return nb::make_tuple(nb::bytes(file.data(), file.size()), reporter.said);
}

/// Each row's unit and its distance to it, and the mean distance.
nb::tuple place(const Map& map, const nb::dict& values, nb::handle array, nb::handle report) {
  const std::string backend = Parameters(values).backend();
  Table table(array);
  std::vector<std::int32_t> winners;
  std::vector<float> distances;
  const som::Quality quality = without_gil([&] {
    const std::vector<som::Match> matches =
        table.search(map.preparation, map.units, false, backend, watching(report));
    winners = som::winners_of(matches);
    distances.reserve(matches.size());
    for (const som::Match& match : matches)
      distances.push_back(match.unit < 0 ? NAN : match.distance);
    return som::quality(map.grid, matches);
  });
  return nb::make_tuple(to_numpy(std::move(winners)), to_numpy(std::move(distances)),
                        quality.quantization_error);
}

/// For rows on a GPU; `winners` is a column beside them.
void find_winners(Map& map, nb::handle array, nb::handle winners) {
  const int gpu = gpu_of(array);
  const backends::Request request{.name = "cuda", .gpu = gpu};
  map.loaded->use(map.units, request, {}, [&](som::LoadedUnits& units, void* stream) {
    const auto rows = borrow<const float>(array, stream);
    const auto results = borrow<std::int32_t>(winners, nullptr);
    if (Index(rows.shape(1)) != map.preparation.columns || results.size() != rows.shape(0))
      throw Error("the rows do not fit the model");
    const GilRelease scope;
    units.find_winners(view_of(rows), map.preparation, results.data());
  });
}

nb::object clusters(const Map& map) {
  if (map.clusters == 0) return nb::none();
  return to_numpy(without_gil(
      [&] { return som::cluster_units(map.grid, map.units, map.clusters, map.linkage); }));
}

}  // namespace

void bind_maps(nb::module_& module) {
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
      .def("find_winners", find_winners)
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
