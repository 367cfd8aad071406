#include "image_networks.h"

#include <nanobind/stl/filesystem.h>

#include <mutex>

#include "arrays.h"
#include "io/model/foreign_models.h"
#include "jobs/graph_job.h"
#include "jobs/network_summary.h"
#include "mlp/picture_graph.h"

namespace texelnet::python {
namespace {

/// A graph that stays on its device from one call to the next. Calls take turns.
class KeptRunner {
 public:
  /// Without the GIL. "auto" chooses anew for each job that a GPU might win, until it has one.
  template <class Work>
  void use(const graph::Graph& graph, const backends::Request& request, backends::Job job,
           const Work& work) {
    job.suits_compute_shaders = false;  // A GL context belongs to one thread.
    const backends::CudaContextGuard visit;
    const std::scoped_lock lock(mutex_);
    if (!runner_ || request.name != request_.name || request.precision != request_.precision ||
        (request.name == "auto" && backends::capabilities(runner_->backend()->name()).on_host &&
         backends::ranking(job, cpu_threads()).size() > 1 && backends::count_gpus() > 0)) {
      runner_.emplace(graph, request, job, silence_);
      request_ = request;
    }
    backends::CudaContextGuard::enter(*runner_->backend(), request.gpu);
    work(*runner_);
  }

 private:
  std::mutex mutex_;
  Reporter silence_;
  backends::Request request_;
  std::optional<jobs::GraphRunner> runner_;
};

struct GraphNetwork {
  mlp::GraphModel model;
  std::optional<graph::Graph> picture_graph;
  std::unique_ptr<KeptRunner> for_arrays = std::make_unique<KeptRunner>();
  std::unique_ptr<KeptRunner> for_pictures = std::make_unique<KeptRunner>();
};

GraphNetwork graph_network_of(io::AnyModel model) {
  if (auto* graph = std::get_if<mlp::GraphModel>(&model)) return {std::move(*graph)};
  throw Error(
      "the network is a plain MLP; convert it with `texelnet mlp import`, and use texelnet.load");
}

backends::Request graph_request(const std::string& backend, bool fp16) {
  return {backend, fp16 ? mlp::Precision::fp16 : mlp::Precision::fp32};
}

nb::object run_array(GraphNetwork& self,
                     const nb::ndarray<const float, nb::c_contig, nb::device::cpu>& array,
                     const std::string& backend, bool fp16, nb::handle empty, nb::handle report) {
  const mlp::GraphModel& model = self.model;
  const jobs::BatchSizes sizes(
      model, std::vector<Index>(array.shape_ptr(), array.shape_ptr() + array.ndim()));
  nb::object result = empty(model.output.shape(sizes.output));
  const auto output = nb::cast<nb::ndarray<float, nb::c_contig, nb::device::cpu>>(result, false);
  const GilRelease scope;
  self.for_arrays->use(
      model.graph, graph_request(backend, fp16), sizes.job(model), [&](jobs::GraphRunner& runner) {
        jobs::run_batch(runner, model, sizes, array.data(), output.data(), watching(report));
      });
  return result;
}

nb::object run_rgb(
    GraphNetwork& self,
    const nb::ndarray<const std::uint8_t, nb::shape<-1, -1, 3>, nb::c_contig, nb::device::cpu>& rgb,
    const std::string& backend, bool fp16, nb::handle report) {
  if (!self.picture_graph) self.picture_graph = mlp::picture_graph(self.model);
  const auto width = Index(rgb.shape(1));
  const auto height = Index(rgb.shape(0));
  ColourImage result;
  without_gil([&] {
    self.for_pictures->use(
        *self.picture_graph, graph_request(backend, fp16),
        backends::Job::graph(*self.picture_graph, width, height), [&](jobs::GraphRunner& runner) {
          result = jobs::run_picture(
              runner, {reinterpret_cast<const Rgb*>(rgb.data()), height, width, width},
              watching(report));
        });
  });
  const MatrixView<Rgb> view = result;
  return hand_over(std::move(result), std::span(view.data()->data(), 1),
                   {std::size_t(view.rows()), std::size_t(view.columns()), 3});
}

}  // namespace

void bind_image_networks(nb::module_& module) {
  bind_model<GraphNetwork>(
      module, "GraphNetwork",
      [](std::string_view file) { return graph_network_of(io::decode_any_model(file)); },
      [](const GraphNetwork& self) { return io::encode_model(self.model); })
      .def_static(
          "open",
          [](const io::Path& path) {
            return without_gil([&] { return graph_network_of(io::import_any_model(path)); });
          })
      .def_static("is_one",
                  [](const nb::bytes& file) {
                    return io::decode_any_model({file.c_str(), file.size()}).index() == 1;
                  })
      .def("run", run_array)
      .def("run_rgb", run_rgb)
      .def("gives_grey",
           [](const GraphNetwork& self, bool input_is_grey) {
             return jobs::gives_grey(self.model, input_is_grey);
           })
      .def("facts", [](const GraphNetwork& self, const std::string& size) {
        return jobs::summarise(self.model, size)
            .facts.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
      });
}

}  // namespace texelnet::python
