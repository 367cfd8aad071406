#include "cuda/runtime/device.h"

#include <fmt/core.h>

#include <map>
#include <mutex>

#include "core/error.h"

namespace texelnet::cuda {
namespace {

std::string version_text(int version) {
  return fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
}

int driver_version() {
  int version = 0;
  cudaDriverGetVersion(&version);
  return version;
}

auto recorded_event(cudaStream_t stream, unsigned flags = cudaEventDefault) {
  Event event = make_event(flags);
  check(cudaEventRecord(event.get(), stream));
  return event;
}

/// What all of a GPU's `Device`s share. Asking the driver for it takes milliseconds.
struct SharedByGpu {
  explicit SharedByGpu(int number)
      : properties(properties_of(number)), pool(number, Index(properties.totalGlobalMem)) {
    check(cudaDeviceGetAttribute(&has_watchdog, cudaDevAttrKernelExecTimeout, number));
  }

  static cudaDeviceProp properties_of(int number) {
    cudaDeviceProp found{};
    check(cudaGetDeviceProperties(&found, number));
    return found;
  }

  static const SharedByGpu& of(int number) {
    static std::mutex mutex;
    static std::map<int, SharedByGpu> all;
    const std::scoped_lock lock(mutex);
    return all.try_emplace(number, number).first->second;
  }

  cudaDeviceProp properties;
  MemoryPool pool;
  int has_watchdog = 0;
};

}  // namespace

Event make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags));
  return {event, cudaEventDestroy};
}

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // So that the next launch is not blamed for it.
  throw DeviceError(fmt::format("CUDA: {}", cudaGetErrorString(status)));
}

bool is_on_device(const void* memory) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, memory));
  return attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
}

Device::Device(int number) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {  // Also the answer when there is no driver at all.
    if (driver_version() == 0) throw Unavailable("libcuda.so.1 is missing: no NVIDIA driver");
    throw Unavailable(fmt::format("the NVIDIA driver offers {}, but this build needs {}", driver(),
                                  version_text(CUDART_VERSION)));
  }
  if (status != cudaSuccess) throw Unavailable(cudaGetErrorString(status));
  if (number >= count)
    throw Unavailable(fmt::format("there is no GPU {}; they count from 0", number));
  check(cudaSetDevice(number));
  const SharedByGpu& shared = SharedByGpu::of(number);
  properties_ = shared.properties;
  has_watchdog_ = shared.has_watchdog;
  pool_ = &shared.pool;
  if (properties_.major * 10 + properties_.minor < 75) {
    throw Unavailable(fmt::format("{} is older than sm_75", properties_.name));
  }
  if (const cudaError_t loading = load_a_kernel(); loading != cudaSuccess) {
    throw Unavailable(fmt::format("this build cannot run on {}: {}", properties_.name,
                                  cudaGetErrorString(loading)));
  }
  if (const char* kilobytes = std::getenv("TEXELNET_SHARED_KB")) {
    const std::size_t bytes = 1024 * std::max(std::strtoul(kilobytes, nullptr, 10), 64UL);
    properties_.sharedMemPerBlockOptin = std::min(properties_.sharedMemPerBlockOptin, bytes);
    properties_.sharedMemPerMultiprocessor =
        std::min(properties_.sharedMemPerMultiprocessor, bytes + 1024);
    allows_hopper_ = false;
  }
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  stream_.reset(stream, [](cudaStream_t done) {
    cudaStreamSynchronize(done);  // Only now does the pool return what it does not keep.
    cudaStreamDestroy(done);
  });
}

std::string Device::driver() { return version_text(driver_version()); }

Index Device::free_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return Index(free) + pool_->idle_bytes();
}

void Device::sleep_until_idle() const {
  check(cudaEventSynchronize(
      recorded_event(stream(), cudaEventBlockingSync | cudaEventDisableTiming).get()));
}

double Device::time(const std::function<void()>& work) const {
  const auto start = recorded_event(stream());
  work();
  const auto end = recorded_event(stream());
  check(cudaEventSynchronize(end.get()));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()));
  return milliseconds * 1e-3;
}

}  // namespace texelnet::cuda
