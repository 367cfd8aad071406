#pragma once

#include <memory>
#include <string>

#include "cuda/runtime/device.h"
#include "mlp/backend.h"

struct __half;  // NOLINT(bugprone-reserved-identifier): CUDA's name

/// The ways to run a network on data that is already in device memory.
namespace texelnet::cuda {

struct RowsJob {
  Index rows;
  const float* inputs;
  const __half* half_inputs;  ///< the same, each row padded with zeros to `half_stride`
  float* outputs;
  int* overflowed;  ///< set if a value was too large for fp16
};

constexpr Index half_stride(Index values) { return round_up(values, 16); }

struct PageJob {
  int width, height;
  const std::uint8_t* grey;
  std::uint8_t* mask;
  float* probability;  ///< null if it is not wanted
  float threshold;
  int* overflowed;
};

template <class Job>
class Runner {
 public:
  virtual ~Runner() = default;
  virtual std::string method() const = 0;
  /// Of a runner in fp16: whether it reads `RowsJob::half_inputs`.
  virtual bool needs_half_inputs() const { return true; }
  virtual void run(const Job& job) = 0;
};
using RowsRunner = std::unique_ptr<Runner<RowsJob>>;
using PageRunner = std::unique_ptr<Runner<PageJob>>;

// One kernel for the whole network. Each of these returns null if the network does not suit it.

RowsRunner fuse_fp32(const Device& device, const mlp::Network& network);
PageRunner fuse_fp32(const Device& device, const mlp::ImageModel& model);
PageRunner fuse_shallow(const Device& device, const mlp::ImageModel& model);
RowsRunner fuse_fp16(const Device& device, const mlp::Network& network);
PageRunner fuse_fp16(const Device& device, const mlp::ImageModel& model);
RowsRunner fuse_hopper(const Device& device, const mlp::Network& network);

// One cuBLAS product a layer, for any network.

RowsRunner by_layers(const Device& device, const mlp::Network& network, mlp::Precision precision);
PageRunner by_layers(const Device& device, const mlp::ImageModel& model, mlp::Precision precision);

/// Makes `RowsJob::half_inputs` from `RowsJob::inputs`.
void convert_rows(const Device& device, const float* from, Index rows, Index columns, __half* to);

}  // namespace texelnet::cuda
