#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>
#include <string>

#include "core/portable.h"
#include "core/processor.h"
#include "cuda/runtime/memory_pool.h"

namespace texelnet::cuda {

/// Throws unless `status` is success.
void check(cudaError_t status);

/// Whether `memory` is a GPU's, and not the host's.
bool is_on_device(const void* memory);

/// Fails if the program holds no code that the current GPU and its driver can run.
cudaError_t load_a_kernel();

using Event = std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>;
Event make_event(unsigned flags);

/// One of the visible GPUs, and the stream that all work for it goes through.
class Device {
 public:
  /// It becomes the calling thread's. Throws `Unavailable`.
  explicit Device(int number = 0);

  cudaStream_t stream() const { return stream_.get(); }
  const cudaDeviceProp& properties() const { return properties_; }
  int multiprocessors() const { return properties_.multiProcessorCount; }
  Index max_shared_bytes() const { return Index(properties_.sharedMemPerBlockOptin); }

  /// False if TEXELNET_SHARED_KB makes this GPU stand in for a smaller one, to test those paths.
  bool allows_hopper() const { return allows_hopper_; }

  /// Whether it drives a display, whose watchdog ends a kernel that runs for seconds.
  bool has_watchdog() const { return has_watchdog_ != 0; }

  static std::string driver();
  Index free_bytes() const;

  const MemoryPool& pool() const { return *pool_; }
  const SharedStream& shared_stream() const { return stream_; }

  /// Sleeps until the stream is empty, where a copy would spin.
  void sleep_until_idle() const;

  /// Seconds that the GPU spends on what `work` queues.
  double time(const std::function<void()>& work) const;

 private:
  cudaDeviceProp properties_{};
  bool allows_hopper_ = true;
  int has_watchdog_ = 0;
  const MemoryPool* pool_ = nullptr;
  SharedStream stream_;
};

/// The base of a `Backend` that runs on CUDA.
template <class Backend>
class OnCuda : public Backend {
 public:
  explicit OnCuda(int number = 0) : gpu_(number) {}

  std::string name() const override { return "cuda"; }
  DeviceInfo device() const override { return {gpu_.properties().name, Device::driver()}; }
  double time(const std::function<void()>& work) override { return gpu_.time(work); }
  void* stream() const override { return gpu_.stream(); }

 protected:
  const Device& gpu() const { return gpu_; }

 private:
  Device gpu_;
};

}  // namespace texelnet::cuda
