#include <future>

#include "io/model/model_file.h"
#include "jobs/network_job.h"
#include "loaded.h"
#include "mlp/tiling.h"
#include "mlp/training.h"

namespace texelnet::python {
namespace {

struct Network {
  io::MlpModel model;
  std::unique_ptr<Loaded<mlp::RowEngine>> loaded = std::make_unique<Loaded<mlp::RowEngine>>();
};

jobs::NetworkSettings settings_of(const Parameters& parameters, bool classify) {
  auto settings = parameters.settings<jobs::NetworkSettings>();
  std::erase(settings.hidden, 0);
  std::string activation;
  parameters.choice("activation", activation, {"relu", "sigmoid", "tanh", "identity"});
  for (std::size_t i = 0; i < settings.hidden.size(); ++i) settings.activations += activation + ",";
  settings.activations += classify ? "softmax" : "identity";
  return settings;
}

nb::tuple train(const nb::dict& values, nb::handle array, const HostArray<float>& targets,
                const std::vector<std::string>& columns, const std::vector<std::string>& classes,
                nb::handle report) {
  const Parameters parameters(values);
  const bool classify = !classes.empty();
  jobs::NetworkSettings settings = settings_of(parameters, classify);
  // A few rows would pick an epoch by luck.
  if (parameters.given("validation").is_none() && targets.shape(0) < 500) settings.validation = 0;
  const int gpu = gpu_of(array);
  backends::Request request{.name = gpu < 0 ? settings.backend : "cuda", .gpu = std::max(gpu, 0)};
  if (backends::capabilities(request.name).fp16) request.precision = settings.precision;
  Table table(array);
  std::string backend_name;
  Index best_epoch = 0;
  mlp::Network network = without_gil([&] {
    const data::RowSet& rows = table.rows(true);
    Matrix<float> wanted = copy_of(view_of(targets));
    const jobs::TableJob job =
        gpu < 0 ? jobs::TableJob(settings, copy_of(rows.own().dense()), std::move(wanted), classify)
                : jobs::TableJob(settings, table.backend("cuda", {}), *table.on_gpu(),
                                 std::move(wanted), classify);
    // The trainer has a stream of its own, so the scaled rows must be complete.
    if (gpu >= 0) table.backend("cuda", {}).time([] {});
    const mlp::TrainingTask task = settings.make_task(job.start, job.data.training());
    const auto backend = backends::open(request, backends::Job::training(task));
    const mlp::Checkpoint run =
        mlp::train(*backend, task, job.data.validation(), {}, {watching(report)});
    backend_name = backend->name();
    best_epoch = run.best_epoch;
    return mlp::absorb_scaling(job.start.with_parameters(run.best_parameters), job.of_inputs,
                               job.of_outputs);
  });
  return nb::make_tuple(Network{io::MlpModel(std::move(network), {columns, {}, classes})},
                        backend_name, best_epoch);
}

bool all_finite(MatrixView<const float> rows) {
  float zeros = 0;  // A cell that is not finite makes it NaN.
#pragma omp parallel for simd reduction(+ : zeros) if (rows.rows() > 4096)
  for (Index i = 0; i < rows.rows() * rows.columns(); ++i) zeros += rows.data()[i] * 0;
  return zeros == 0;
}

void run(Network& self, const nb::dict& values, nb::handle array, nb::handle outputs,
         nb::handle report) {
  const Parameters parameters(values);
  const int gpu = gpu_of(array);
  backends::Request request{.name = gpu < 0 ? parameters.backend() : "cuda",
                            .gpu = std::max(gpu, 0)};
  std::string precision;
  parameters.choice("precision", precision, {"fp32", "fp16"});
  if (precision == "fp16") request.precision = mlp::Precision::fp16;
  const mlp::Network& network = self.model.network;
  backends::Job job = backends::Job::rows(network, Index(nb::len(array)));
  job.suits_compute_shaders = false;  // A GL context belongs to one thread.

  self.loaded->use(network, request, job, [&](mlp::RowEngine& engine, void* stream) {
    const auto rows = borrow<const float>(array, stream);
    const auto results = borrow<float>(outputs, nullptr);
    const GilRelease scope;
    // While a GPU works, the host has time to look at its rows.
    const bool beside = stream != nullptr && rows.size() > 1'000'000;
    std::future<bool> finite =
        std::async(beside && gpu < 0 ? std::launch::async : std::launch::deferred,
                   [&] { return gpu >= 0 || all_finite(view_of(rows)); });
    mlp::run_rows(engine, view_of(rows), view_of(results), watching(report));
    if (!finite.get()) throw Error("the rows hold NaN or infinity");
  });
}

}  // namespace

void bind_networks(nb::module_& module) {
  bind_model<Network>(
      module, "Network", [](std::string_view file) { return Network{io::decode_model(file)}; },
      [](const Network& self) { return io::encode_model(self.model); })
      .def_static("settings", describe_settings<jobs::NetworkSettings>)
      .def_static("train", train)
      .def("run", run)
      .def_prop_ro("columns", [](const Network& self) { return self.model.names.inputs; })
      .def_prop_ro("classes", [](const Network& self) { return self.model.names.classes; })
      .def_prop_ro("width", [](const Network& self) { return self.model.network.inputs(); })
      .def_prop_ro("outputs", [](const Network& self) { return self.model.network.outputs(); })
      .def("layers", [](const Network& self) {
        nb::list layers;
        for (const mlp::Layer& layer : self.model.network.layers()) {
          layers.append(nb::make_tuple(to_numpy(layer.weights), to_numpy(layer.biases),
                                       std::string(name(layer.activation))));
        }
        return layers;
      });
}

}  // namespace texelnet::python
