#include "backends/backends.h"

#include <fmt/core.h>

#include <atomic>

#include "core/error.h"
#include "gl/context.h"
#include "gng/cpu_backend.h"
#include "mlp/cpu_backend.h"
#include "som/cpu_backend.h"

#ifdef TEXELNET_HAS_CUDA
#include "cuda/gng/cuda_backend.h"
#include "cuda/interop/sharing.h"
#include "cuda/mlp/cuda_backend.h"
#include "cuda/runtime/current.h"
#include "cuda/som/cuda_backend.h"
#endif

namespace texelnet::backends {
namespace {

[[maybe_unused]] constexpr const char* no_cuda =
    "this build has no CUDA; install toolkit 12 or newer, and build again";

std::atomic<bool> has_opened_cuda = false;

[[maybe_unused]] int wrapped(int gpu) { return gpu == 0 ? 0 : gpu % std::max(count_gpus(), 1); }

std::unique_ptr<mlp::Backend> open_named(const std::string& name, const Request& request) {
  using mlp_gl::Method;
  if (name == "cpu") return mlp::make_cpu_backend();
  const auto open_gl = [&](Method method) {
    const auto context = gl::Context::acquire(-1, request.gpu);
    return mlp_gl::make_gl_backend(method, request.passes);
  };
  if (name == "gl-passes") return open_gl(Method::passes);
  if (name == "gl-fragment") return open_gl(Method::fragment);
  if (name == "gl-compute") return open_gl(Method::compute);
  if (name != "cuda") throw UsageError("there is no back end named " + name);
#ifdef TEXELNET_HAS_CUDA
  return cuda::make_cuda_backend(request.precision, wrapped(request.gpu));
#else
  throw Unavailable(no_cuda);
#endif
}

std::unique_ptr<som::Backend> open_named_som(const std::string& name,
                                             [[maybe_unused]] const som::GpuLimits& limits,
                                             [[maybe_unused]] int gpu) {
  if (name == "cpu") return som::make_cpu_backend();
  if (name != "cuda") throw UsageError("only cuda and cpu train maps; " + name + " does not");
#ifdef TEXELNET_HAS_CUDA
  return cuda::make_som_backend(limits, wrapped(gpu));
#else
  throw Unavailable(no_cuda);
#endif
}

std::unique_ptr<gng::Backend> open_named_gng(const std::string& name, [[maybe_unused]] int gpu) {
  if (name == "cpu") return gng::make_cpu_backend();
  if (name != "cuda") throw UsageError("only cuda and cpu grow graphs; " + name + " does not");
#ifdef TEXELNET_HAS_CUDA
  return cuda::make_gng_backend(gpu);
#else
  throw Unavailable(no_cuda);
#endif
}

/// Multiply-adds that one core would do in the time of a search for the two nearest nodes.
double search_cost(bool indexed, int dimensions, int nodes) {
  return indexed && dimensions <= 3 ? 16'000 : 4000 + 2.0 * dimensions * nodes;
}

/// Resolves "auto", and names a back end that is missing. `prepare` may throw to pass one over.
template <class Open, class Prepare>
auto choose(const std::string& wanted, const Job& job, Open open_named_one, Prepare prepare) {
  const auto open_one = [&](const std::string& name) {
    auto backend = open_named_one(name);
    if (name == "cuda") has_opened_cuda = true;
    if (wanted == "auto" && backend->device().software) throw Unavailable("it is no GPU");
    prepare(*backend);
    return backend;
  };
  if (wanted == "auto") {
    for (const std::string& name : ranking(job, cpu_threads(), has_opened_cuda)) {
      if (capabilities(name).on_host) return open_one(name);
      try {
        return open_one(name);
      } catch (const std::exception&) {  // A GPU may be full, busy or broken, as well as missing.
        continue;
      }
    }
  }
  try {
    return open_one(wanted);
  } catch (const Unavailable& error) {
    throw Unavailable(fmt::format("the {} back end is unavailable: {}", wanted, error.what()));
  }
}

/// An activation costs about as much as eight multiply-adds.
double work_per_vector(const mlp::Network& network) {
  return double(network.weight_count() + 8 * (network.parameter_count() - network.weight_count()));
}

}  // namespace

const std::vector<std::string>& names() {
  static const std::vector<std::string> all{"gl-passes", "gl-fragment", "gl-compute", "cuda",
                                            "cpu"};
  return all;
}

Capabilities capabilities(std::string_view name) {
  if (name == "cpu") return {.on_host = true, .trains = true};
  if (name != "cuda" && name != "auto") return {};
  return {.on_host = name == "auto",
          .fp16 = true,
          .device_memory = true,
          .concurrent = true,
          .trains = true};
}

int count_devices(std::string_view name) { return name == "cuda" ? count_gpus() : 1; }

const std::vector<Path>& paths() {
  static const std::vector<Path> all = [] {
    std::vector<Path> list;
    for (const std::string& name : names()) {
      const bool fp16 = capabilities(name).fp16;
      list.push_back({fp16 ? name + " fp32" : name, {name}});
      if (fp16) list.push_back({name + " fp16", {name, mlp::Precision::fp16}});
    }
    return list;
  }();
  return all;
}

Job Job::pages(const mlp::ImageModel& model, Index pixels) {
  return {double(pixels) * (work_per_vector(model.network()) + model.preprocessing().work()),
          2 * double(pixels), 0, !model.is_plain() || mlp_gl::can_fuse(model.network())};
}

Job Job::rows(const mlp::Network& network, Index rows) {
  return {double(rows) * work_per_vector(network),
          4 * double(rows) * double(network.inputs() + network.outputs()), 0,
          mlp_gl::can_fuse(network)};
}

Job Job::graph(const graph::Graph& graph, Index width, Index height, Index count) {
  const graph::Plan plan = graph::make_plan(graph, width, height);
  const auto values = [&](int plane) {
    const Rect& region = plan.planes[plane].region;
    return double(count) * double(region.width * region.height) * graph.channels(plane);
  };
  Job job{double(count) * plan.multiply_adds(graph), 4 * (values(0) + values(plan.output)),
          double(count) * double(plan.passes.size() + 10), true};
  for (const graph::PlannedPass& pass : plan.passes)
    job.multiply_adds += 8 * values(pass.number + 1);
  return job;
}

Job Job::training(const mlp::TrainingTask& task) {
  Job job = rows(task.network, task.examples.size());
  const auto epochs = double(task.options.epochs);
  job.multiply_adds *= 4 * epochs;
  job.launches =
      epochs * double(task.steps_per_epoch()) * double(3 * task.network.layers().size() + 2);
  job.suits_compute_shaders = false;  // Shaders do not train.
  return job;
}

Job Job::search(const data::Rows& rows, Index units, Index passes) {
  const double cells = double(rows.rows()) * double(rows.columns());
  // Sparse rows are cheap on the CPU, though slower for each cell, and travel in dense form.
  const double stored = rows.sparse() != nullptr ? 8 * double(rows.sparse()->values.size()) : cells;
  return {(stored + 8 * double(rows.rows())) * double(units) * double(passes),
          (rows.sparse() != nullptr ? 20 : 4) * cells};
}

Job Job::training(const som::MapTask& task) {
  Job job = search(task.rows, task.start.rows(), task.options.epochs + 1);
  if (task.ranks().count() > 1) {  // All must choose alike.
    std::array sums{job.multiply_adds, job.bytes};
    task.ranks().sum(sums);
    return {sums[0] / task.ranks().count(), sums[1] / task.ranks().count()};
  }
  if (task.options.online) {
    job.multiply_adds *= 8;  // Row by row, the CPU waits for its caches.
    job.launches = double(task.steps());
  }
  return job;
}

Job Job::gas(gng::Search search, int dimensions, int nodes, double signals, Index streams) {
  const bool indexed = search == gng::Search::indexed && dimensions <= 3;
  // A stream has one core, or one block, whose time for a signal counts here as launches.
  const double rounds = signals * double(divide_up(streams, 64));
  const double without_index = rounds * (1 + 4e-5 * dimensions * nodes);
  return {signals * search_cost(indexed, dimensions, nodes) *
              double(std::max<Index>(streams, cpu_threads())),
          0, indexed ? rounds * (0.06 + 150.0 / nodes) : without_index, false, without_index};
}

Job Job::batch_gas(const gng::Points& points, int nodes) {
  return {25.0 * points.count() * search_cost(true, points.dimensions, nodes),
          4.0 * double(points.values.size()), 3000};
}

double assumed_gpu_rate(std::string_view name) { return name == "cuda" ? 4e12 : 1e12; }

// Round figures from docs/performance.md.
std::vector<std::string> ranking(const Job& job, int cpu_threads, bool cuda_has_started) {
  const double transfers = job.bytes / 8e9;
  std::vector<std::pair<double, std::string>> estimates{
      {job.multiply_adds / (40e9 * cpu_threads), "cpu"},
      {(cuda_has_started ? 0.01 : 0.3) + transfers + job.launches * 3e-6 +
           job.multiply_adds / assumed_gpu_rate("cuda"),
       "cuda"}};
  if (job.suits_compute_shaders) {
    estimates.emplace_back(
        0.5 + transfers + job.launches * 1e-5 + job.multiply_adds / assumed_gpu_rate("gl-compute"),
        "gl-compute");
  }
  std::ranges::sort(estimates);
  std::vector<std::string> order;
  for (const auto& [seconds, name] : estimates) {
    order.push_back(name);
    if (name == "cpu") break;
  }
  return order;
}

std::unique_ptr<mlp::Backend> open(const Request& request, const Job& job,
                                   const std::function<void(mlp::Backend&)>& load) {
  if (request.precision == mlp::Precision::fp16 && !capabilities(request.name).fp16) {
    throw UsageError(fmt::format("only cuda runs in fp16; {} does not", request.name));
  }
  return choose(
      request.name, job, [&](const std::string& name) { return open_named(name, request); },
      [&](mlp::Backend& backend) {
        if (load) load(backend);
      });
}

std::unique_ptr<som::Backend> open_som(const std::string& name, const Job& job,
                                       const som::GpuLimits& limits, int gpu) {
  return choose(
      name, job, [&](const std::string& one) { return open_named_som(one, limits, gpu); },
      [](const som::Backend&) {});
}

std::unique_ptr<gng::Backend> open_gng(const std::string& name, const Job& job, int gpu) {
  const auto price_again = [&](const gng::Backend& backend) {
    if (name != "auto" || job.launches_without_index == 0 || backend.has_index()) return;
    const Job slower{job.multiply_adds, job.bytes, job.launches_without_index};
    if (ranking(slower, cpu_threads(), true).size() == 1) throw Unavailable("the CPU is faster");
  };
  return choose(
      name, job, [&](const std::string& one) { return open_named_gng(one, gpu); }, price_again);
}

void allow_many_host_threads() { setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0); }

#ifdef TEXELNET_HAS_CUDA
CudaContextGuard::CudaContextGuard() : context_(cuda::current_context()) {}
CudaContextGuard::~CudaContextGuard() { cuda::restore_context(context_); }
void CudaContextGuard::enter(const Processor& backend, int gpu) {
  if (backend.stream() != nullptr) cuda::make_current(gpu);
}
#else
CudaContextGuard::CudaContextGuard() = default;
CudaContextGuard::~CudaContextGuard() = default;
void CudaContextGuard::enter(const Processor& /*backend*/, int /*gpu*/) {}
#endif

int count_gpus() {
#ifdef TEXELNET_HAS_CUDA
  return cuda::count_gpus();
#else
  return 0;
#endif
}

std::unique_ptr<gl::Sharing> make_sharing(const Processor& backend,
                                          [[maybe_unused]] bool through_host) {
#ifdef TEXELNET_HAS_CUDA
  if (capabilities(backend.name()).device_memory) return cuda::make_sharing(through_host);
#endif
  return std::make_unique<gl::Sharing>(backend.name() == "cpu" ? "the back end is cpu" : "");
}

Index downloaded_bytes() {
#ifdef TEXELNET_HAS_CUDA
  return cuda::downloaded_bytes();
#else
  return 0;
#endif
}

}  // namespace texelnet::backends
