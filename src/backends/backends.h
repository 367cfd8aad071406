#pragma once

#include <vector>

#include "gl/shared_buffer.h"
#include "gng/backend.h"
#include "mlp/trainer.h"
#include "mlp_gl/gl_backend.h"
#include "som/backend.h"

/// Finds devices and picks a back end. No other code names them all.
namespace texelnet::backends {

/// Without "auto".
const std::vector<std::string>& names();

struct Request {
  std::string name = "auto";
  /// With "auto", fp16 is allowed rather than demanded.
  mlp::Precision precision = mlp::Precision::fp32;
  mlp_gl::PassOptions passes;
};

/// As much about a job as "auto" needs.
struct Job {
  double multiply_adds = 0;
  double bytes = 0;     ///< to the device and back
  double launches = 0;  ///< for training, which waits on many small kernels
  bool fits_one_shader = false;

  static Job pages(const mlp::ImageModel& model, Index pixels);
  static Job rows(const mlp::Network& network, Index rows);
  static Job training(const mlp::TrainingTask& task);
  /// Each of the rows meets `units` units, `passes` times.
  static Job search(const Rows& rows, Index units, Index passes = 1);
  static Job training(const som::MapTask& task);
  /// `signals` for each of `streams` graphs.
  static Job gas(gng::Search search, int dimensions, int nodes, double signals, Index streams = 1);
  static Job batch_gas(const gng::Points& points, int nodes);
};

/// What "auto" tries, soonest done first and start-up included. The list ends with "cpu".
std::vector<std::string> ranking(const Job& job, int cpu_threads);

/// A back end that is named and missing throws `Unavailable`; there is no fallback.
std::unique_ptr<mlp::Backend> open(const Request& request, const Job& job = {});

/// The same for maps and Kohonen classifiers: "auto", "cuda" or "cpu".
std::unique_ptr<som::Backend> open_som(const std::string& name, const Job& job = {},
                                       const som::GpuLimits& limits = {});

/// The same for neural gas, on GPU number `gpu`.
std::unique_ptr<gng::Backend> open_gng(const std::string& name, const Job& job = {}, int gpu = 0);

/// Lets the kernels of more than eight host threads overlap, unless the user has chosen otherwise.
/// It must come before CUDA starts, and before other threads do.
void allow_many_feeders();

/// CUDA's; 0 if it is missing.
int count_gpus();

/// A buffer of the current GL context that the trainers of `backend` can publish into.
std::unique_ptr<gl::SharedBuffer> make_shared_buffer(const Processor& backend, Index rows,
                                                     Index columns);

/// One way to run a network, such as "cuda fp16".
struct Path {
  std::string label;
  Request request;
};

/// Every back end, with `cuda` once for each precision.
const std::vector<Path>& paths();

}  // namespace texelnet::backends
