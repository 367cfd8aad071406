#pragma once

#include "cuda/runtime/device.h"
#include "gl/objects.h"

// After glad, which stands in for the GL header that this one asks for.
#include <cuda_gl_interop.h>

namespace texelnet::cuda {

/// Owns the registration of a GL buffer or texture, which must outlive it. Its context must be
/// current for every call. While it is mapped, GL must leave it alone.
class Registration {
 public:
  explicit Registration(const gl::Buffer& buffer) {
    check(cudaGraphicsGLRegisterBuffer(&resource_, buffer.id(),
                                       cudaGraphicsRegisterFlagsWriteDiscard));
  }
  explicit Registration(const gl::Texture& texture) {
    check(cudaGraphicsGLRegisterImage(&resource_, texture.id(), GL_TEXTURE_2D,
                                      cudaGraphicsRegisterFlagsNone));
  }
  ~Registration() {
    if (mapped_) cudaGraphicsUnmapResources(1, &resource_);
    cudaGraphicsUnregisterResource(resource_);
  }
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;

  // What `stream` runs after a mapping waits for the GL calls before it. The address may change
  // each time.

  float* map_buffer(cudaStream_t stream) {
    map(stream);
    void* memory = nullptr;
    std::size_t size = 0;
    check(cudaGraphicsResourceGetMappedPointer(&memory, &size, resource_));
    return static_cast<float*>(memory);
  }

  cudaArray_t map_texture(cudaStream_t stream) {
    map(stream);
    cudaArray_t array = nullptr;
    check(cudaGraphicsSubResourceGetMappedArray(&array, resource_, 0, 0));
    return array;
  }

  /// GL calls after this wait for what `stream` holds now.
  void unmap(cudaStream_t stream) {
    check(cudaGraphicsUnmapResources(1, &resource_, stream));
    mapped_ = false;
  }

 private:
  void map(cudaStream_t stream) {
    check(cudaGraphicsMapResources(1, &resource_, stream));
    mapped_ = true;
  }

  cudaGraphicsResource_t resource_ = nullptr;
  bool mapped_ = false;
};

}  // namespace texelnet::cuda
