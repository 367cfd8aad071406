#pragma once

#include "cuda/runtime/device.h"

namespace texelnet::cuda {

/// The kernels that some work queues, as a CUDA graph. They follow each other more closely when it
/// is replayed, and cost the host one launch.
class Recording {
 public:
  /// Nothing runs yet. `work` must not wait for the device.
  Recording(const Device& device, const std::function<void()>& work) : stream_(device.stream()) {
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal));
    cudaGraph_t graph = nullptr;
    try {
      work();
    } catch (...) {
      if (cudaStreamEndCapture(stream_, &graph) == cudaSuccess) cudaGraphDestroy(graph);
      throw;
    }
    check(cudaStreamEndCapture(stream_, &graph));
    cudaGraphExec_t ready = nullptr;
    const cudaError_t status = cudaGraphInstantiate(&ready, graph, 0);
    cudaGraphDestroy(graph);
    check(status);
    graph_.reset(ready);
  }

  void replay() const { check(cudaGraphLaunch(graph_.get(), stream_)); }

 private:
  cudaStream_t stream_;
  std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)> graph_{nullptr,
                                                                          cudaGraphExecDestroy};
};

}  // namespace texelnet::cuda
