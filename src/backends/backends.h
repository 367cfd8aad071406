#pragma once

#include <vector>

#include "gl/sharing.h"
#include "gng/backend.h"
#include "mlp/trainer.h"
#include "mlp_gl/gl_backend.h"
#include "som/backend.h"

/// Finds devices and picks a back end. No other code names them all.
namespace texelnet::backends {

/// Without "auto".
const std::vector<std::string>& names();

/// What a back end can do. Callers ask this, and compare no names.
struct Capabilities {
  bool on_host = false;  ///< it works on the CPU's own threads
  bool fp16 = false;
  /// It reads and writes a CUDA device's memory in place, and so that of a renderer on the device.
  bool device_memory = false;
  bool concurrent = false;  ///< the work of several host threads overlaps on its device
  bool trains = false;      ///< networks, maps and graphs
};

/// For "auto", what any back end that it may take can do.
Capabilities capabilities(std::string_view name);

/// How many devices a back end can share work among, by `Request::gpu`.
int count_devices(std::string_view name);

struct Request {
  std::string name = "auto";
  /// With "auto", fp16 is allowed rather than demanded.
  mlp::Precision precision = mlp::Precision::fp32;
  mlp_gl::PassOptions passes;
  bool precision_was_named = false;
  int gpu = 0;  ///< past the last GPU, the count starts again
};

/// As much about a job as "auto" needs.
struct Job {
  double multiply_adds = 0;
  double bytes = 0;     ///< to the device and back
  double launches = 0;  ///< for training, which waits on many small kernels
  bool suits_compute_shaders = false;
  double launches_without_index = 0;  ///< of a gas, on a GPU that must measure every node

  /// So long that start-up does not count.
  static Job endless(bool with_shaders = false) { return {1e18, 0, 0, with_shaders}; }
  static Job pages(const mlp::ImageModel& model, Index pixels);
  static Job rows(const mlp::Network& network, Index rows);
  /// `count` inputs of one size. Throws if the network does not take that size.
  static Job graph(const graph::Graph& graph, Index width, Index height, Index count = 1);
  static Job training(const mlp::TrainingTask& task);
  /// Each of the rows meets `units` units, `passes` times.
  static Job search(const data::Rows& rows, Index units, Index passes = 1);
  static Job training(const som::MapTask& task);
  /// `signals` for each of `streams` graphs.
  static Job gas(gng::Search search, int dimensions, int nodes, double signals, Index streams = 1);
  static Job batch_gas(const gng::Points& points, int nodes);
};

/// The multiply-adds a second of a modest card, on "cuda" or "gl-compute".
double assumed_gpu_rate(std::string_view name);

/// What "auto" tries, soonest done first and start-up included. The list ends with "cpu".
std::vector<std::string> ranking(const Job& job, int cpu_threads, bool cuda_has_started = false);

/// A back end that is named and missing throws `Unavailable`; there is no fallback. "auto" passes
/// over any that fails to start, or for which `load` throws, whatever the cause.
std::unique_ptr<mlp::Backend> open(const Request& request, const Job& job = {},
                                   const std::function<void(mlp::Backend&)>& load = {});

/// The same for maps and Kohonen classifiers: "auto", "cuda" or "cpu".
std::unique_ptr<som::Backend> open_som(const std::string& name, const Job& job = {},
                                       const som::GpuLimits& limits = {}, int gpu = 0);

/// The same for neural gas, on GPU number `gpu`.
std::unique_ptr<gng::Backend> open_gng(const std::string& name, const Job& job = {}, int gpu = 0);

/// Lets the kernels of more than eight host threads overlap, unless the user has chosen otherwise.
/// It must come before CUDA starts, and before other threads do.
void allow_many_host_threads();

/// For calls from a thread that has CUDA work of its own: whichever GPU a back end makes current
/// while this lives, the thread then gets back what it had.
class CudaContextGuard {
 public:
  CudaContextGuard();
  ~CudaContextGuard();  // NOLINT(performance-trivially-destructible): only without CUDA
  CudaContextGuard(const CudaContextGuard&) = delete;
  CudaContextGuard& operator=(const CudaContextGuard&) = delete;

  /// Makes the GPU of a back end that was opened earlier current again.
  static void enter(const Processor& backend, int gpu);

 private:
  [[maybe_unused]] void* context_ = nullptr;
};

/// CUDA's; 0 if it is missing.
int count_gpus();

/// How `backend` reaches the current GL context. `through_host` makes CUDA take the long way.
std::unique_ptr<gl::Sharing> make_sharing(const Processor& backend, bool through_host = false);

/// All that CUDA has copied to the host so far.
Index downloaded_bytes();

/// One way to run a network, such as "cuda fp16".
struct Path {
  std::string label;
  Request request;
};

/// Every back end, with `cuda` once for each precision.
const std::vector<Path>& paths();

}  // namespace texelnet::backends
