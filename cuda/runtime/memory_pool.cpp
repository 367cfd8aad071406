#include "cuda/runtime/memory_pool.h"

#include "cuda/runtime/device.h"

namespace texelnet::cuda {

MemoryPool::MemoryPool(int gpu, Index total_bytes) {
  int has_pools = 0;
  check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, gpu));
  if (has_pools == 0) return;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = gpu;
  check(cudaMemPoolCreate(&pool_, &properties));
  std::uint64_t kept = total_bytes / 16;
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept));
}

std::shared_ptr<void> MemoryPool::allocate(Index bytes, const SharedStream& stream) const {
  void* memory = nullptr;
  if (pool_ == nullptr) {
    check(cudaMalloc(&memory, bytes));
    return {memory, cudaFree};
  }
  check(cudaMallocFromPoolAsync(&memory, bytes, pool_, stream.get()));
  return {memory, [stream](void* taken) { cudaFreeAsync(taken, stream.get()); }};
}

Index MemoryPool::idle_bytes() const {
  if (pool_ == nullptr) return 0;
  std::uint64_t reserved = 0;
  std::uint64_t used = 0;
  check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &reserved));
  check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrUsedMemCurrent, &used));
  return Index(reserved - used);
}

}  // namespace texelnet::cuda
