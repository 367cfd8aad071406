#pragma once

#include "cuda/runtime/device.h"

namespace texelnet::cuda {

constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;

struct Launch {
  Launch(dim3 block_count, dim3 thread_count, Index shared = 0)
      : blocks(block_count), threads(thread_count), shared_bytes(shared) {}

  dim3 blocks, threads;
  Index shared_bytes;
};

/// Lets a kernel have more than 48 KiB of shared memory.
template <class Kernel>
void allow_all_shared_memory(const Device& device, Kernel* kernel) {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             int(device.max_shared_bytes())));
}

/// Only Hopper can load kernels built for sm_90a.
template <class Kernel>
bool can_load_hopper(const Device& device, Kernel* kernel) {
  if (!device.allows_hopper()) return false;
  cudaFuncAttributes attributes;
  const bool loads = cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess;
  cudaGetLastError();
  return loads;
}

/// The most blocks of a kernel that can run at once.
template <class Kernel>
unsigned resident_blocks(const Device& device, Kernel* kernel, int threads,
                         Index shared_bytes = 0) {
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes));
  return blocks * device.multiprocessors();
}

template <class... Parameters, class... Arguments>
void launch(const Device& device, void (*kernel)(Parameters...), const Launch& shape,
            const Arguments&... arguments) {
  kernel<<<shape.blocks, shape.threads, shape.shared_bytes, device.stream()>>>(arguments...);
  check(cudaGetLastError());
}

/// For kernels whose blocks wait for each other. They must all be resident.
template <class Job>
void launch_together(const Device& device, void (*kernel)(Job), const Launch& shape, Job job) {
  void* arguments[] = {&job};
  check(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(kernel), shape.blocks,
                                    shape.threads, arguments, shape.shared_bytes, device.stream()));
}

/// Asks the L2 cache to fetch the memory at an address.
__device__ inline void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

template <class Function>
__global__ void for_each_kernel(Index count, Function function) {
  const Index i = Index(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count) function(i);
}

/// Gives each of 0 .. count - 1 to a thread.
template <class Function>
void for_each(const Device& device, Index count, Function function) {
  launch(device, for_each_kernel<Function>, {unsigned(divide_up(count, 256)), 256}, count,
         function);
}

}  // namespace texelnet::cuda
