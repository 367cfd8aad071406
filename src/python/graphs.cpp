#include <nanobind/stl/filesystem.h>

#include "arrays.h"
#include "gng/strays.h"
#include "io/cloud/clouds.h"
#include "io/model/gng_file.h"
#include "jobs/gas_job.h"

namespace texelnet::python {
namespace {

struct GraphSettings {
  jobs::GasSettings gas;
  gng::Goal goal;
  bool keep_strays = false;

  void declare(SettingList& list) {
    gas.declare_fitting(list, goal);
    jobs::declare_keep_strays(list, keep_strays);
  }
};

gng::Cloud cloud_of(const HostArray<double>& array) {
  gng::Cloud cloud = io::finite_points(copy_of(view_of(array)));
  if (cloud.dropped > 0) throw Error("the points hold NaN or infinity");
  return cloud;
}

std::vector<std::int32_t> nodes_of(std::span<const gng::Key> nearest) {
  std::vector<std::int32_t> nodes(nearest.size());
  std::ranges::transform(nearest, nodes.begin(), gng::node_of);
  return nodes;
}

/// The points to learn, and the strays that were taken out of them.
struct TrainingPoints {
  TrainingPoints(const HostArray<double>& array, bool keep_strays)
      : all(view_of(array)), cloud(cloud_of(array)) {
    if (!keep_strays) strays = gng::stray_points(cloud.points);
    Index kept = 0;
    for (Index row = 0; row < all.rows() && !strays.empty(); ++row) {
      if (!std::ranges::binary_search(strays, row))
        std::ranges::copy(all.row(row), cloud.points.row(kept++).begin());
    }
    cloud.points.keep_rows(all.rows() - std::ssize(strays));
  }

  /// Each point's nearest node, given those of the cloud. Strays may be out of the reach of fp32.
  std::vector<std::int32_t> nodes(const gng::Model& model,
                                  std::span<const gng::Key> nearest) const {
    const Matrix<double> places = model.normalisation.restore(model.graph.nodes.values);
    std::vector<std::int32_t> found;
    for (auto next = nearest.begin(); std::ssize(found) < all.rows();) {
      const Index row = std::ssize(found);
      if (!std::ranges::binary_search(strays, row)) {
        found.push_back(gng::node_of(*next++));
        continue;
      }
      std::vector<double> squares(places.rows());
      for (Index i = 0; i < places.size(); ++i)
        squares[i / all.columns()] += std::pow(places.values()[i] - all(row, i % all.columns()), 2);
      found.push_back(std::int32_t(std::ranges::min_element(squares) - squares.begin()));
    }
    return found;
  }

  MatrixView<const double> all;
  gng::Cloud cloud;
  std::vector<Index> strays;
};

/// The model, the back end, each point's node, the RMS error, and the number of strays. With
/// `is_frame`, the graph follows the points, from an `earlier` one if there is any.
nb::tuple train_graph(const nb::dict& values, const HostArray<double>& array, bool is_frame,
                      const gng::Model* earlier, nb::handle report) {
  const auto chosen = Parameters(values).settings<GraphSettings>();
  const jobs::GasSettings& settings = chosen.gas;
  const gng::Goal& goal = chosen.goal;
  std::string backend_name;
  std::vector<std::int32_t> nodes;
  double error = 0;
  std::size_t strays = 0;
  gng::Model model = without_gil([&] {
    const backends::CudaContextGuard guard;
    const TrainingPoints points(array, chosen.keep_strays);
    jobs::GasJob job =
        earlier != nullptr
            ? jobs::GasJob(points.cloud, *earlier)
            : jobs::GasJob(points.cloud, settings.rule_for(points.cloud.points.rows(), goal));
    const auto backend =
        backends::open_gng(is_frame ? "cpu" : settings.backend, job.estimate(settings, goal));
    backend_name = backend->name();
    is_frame ? job.follow(settings) : job.grow(*backend, settings, goal, watching(report));
    const std::vector<gng::Key> nearest = backend->nearest(job.points, job.model.graph.nodes);
    nodes = points.nodes(job.model, nearest);
    error = job.model.normalisation.size * gng::rms_error(nearest);
    strays = points.strays.size();
    return std::move(job.model);
  });
  return nb::make_tuple(std::move(model), backend_name, to_numpy(std::move(nodes)), error, strays);
}

/// Points on a GPU are fp32 as it is, and meet the nodes in the search of the maps.
std::vector<som::Match> search_on_gpu(const gng::Model& model, Table& table) {
  const Matrix<double> exact = model.normalisation.restore(model.graph.nodes.values);
  Matrix<float> nodes(exact.rows(), exact.columns());
  std::ranges::copy(exact.values(), nodes.values().begin());
  return table.search({nodes.columns()}, nodes, true, "cuda", {});
}

nb::tuple nearest(const gng::Model& model, const nb::dict& values, nb::handle array) {
  const std::string name = Parameters(values).backend();
  std::vector<gng::Key> keys;
  double unit = 1;
  if (gpu_of(array) >= 0) {
    Table table(array);
    const GilRelease scope;
    for (const som::Match& match : search_on_gpu(model, table)) {
      keys.push_back(gng::make_key(match.distance * match.distance, match.unit));
    }
  } else {
    const auto points = nb::cast<HostArray<double>>(array);
    const GilRelease scope;
    const backends::CudaContextGuard guard;
    const gng::Points entered = model.normalisation.apply(cloud_of(points));
    backends::Job job = backends::Job::batch_gas(entered, model.graph.nodes.count());
    job.multiply_adds /= 25;  // One search, of the many that growing takes.
    keys = backends::open_gng(name, job)->nearest(entered, model.graph.nodes);
    unit = model.normalisation.size;
  }
  return nb::make_tuple(to_numpy(nodes_of(keys)), unit * gng::rms_error(keys));
}

nb::object edges(const gng::Model& model) {
  Matrix<std::int32_t> ends(std::ssize(model.graph.edges), 2);
  for (Index i = 0; i < ends.rows(); ++i) {
    ends(i, 0) = model.graph.edges[i].a;
    ends(i, 1) = model.graph.edges[i].b;
  }
  return to_numpy(std::move(ends));
}

}  // namespace

void bind_graphs(nb::module_& module) {
  using gng::Model;
  bind_model<Model>(module, "Graph", io::decode_gng_model, io::encode_gng_model)
      .def_static("settings", describe_settings<GraphSettings>)
      .def_static("train", train_graph, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
                  nb::arg())
      .def("ids", [](const Model& model) { return to_numpy(model.ids); })
      .def("nearest", nearest)
      .def_prop_ro("width", [](const Model& model) { return model.graph.nodes.dimensions; })
      .def("nodes",
           [](const Model& model) {
             return to_numpy(model.normalisation.restore(model.graph.nodes.values));
           })
      .def("write", [](const Model& model, const io::Path& path) { io::write_graph(path, model); })
      .def("edges", edges)
      .def("components", [](const Model& model) { return to_numpy(gng::components(model.graph)); });
}

}  // namespace texelnet::python
