#include "cuda/runtime/device.h"

namespace texelnet::cuda {
namespace {

__global__ void empty_kernel() {}

}  // namespace

cudaError_t load_a_kernel() {
  cudaFuncAttributes attributes;
  const cudaError_t status = cudaFuncGetAttributes(&attributes, empty_kernel);
  cudaGetLastError();
  return status;
}

}  // namespace texelnet::cuda
