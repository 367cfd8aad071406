#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "core/portable.h"

namespace texelnet::cuda {

using SharedStream = std::shared_ptr<CUstream_st>;

/// A GPU's memory, taken and given back in the order of a stream. The driver needs as long for a
/// large allocation as we do for an epoch, so up to a sixteenth of the GPU is kept for later calls.
class MemoryPool {
 public:
  /// For a GPU that has become the thread's. The pool lasts as long as the process.
  explicit MemoryPool(int gpu, Index total_bytes);

  /// The memory keeps the stream alive.
  std::shared_ptr<void> allocate(Index bytes, const SharedStream& stream) const;

  /// What is kept, and not in use.
  Index idle_bytes() const;

 private:
  cudaMemPool_t pool_ = nullptr;  ///< null where the driver has no pools, as on some virtual GPUs
};

}  // namespace texelnet::cuda
