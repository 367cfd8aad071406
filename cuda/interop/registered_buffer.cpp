#include "cuda/interop/registered_buffer.h"

// After glad, which stands in for the GL header that this one asks for.
#include <cuda_gl_interop.h>

#include "core/error.h"
#include "cuda/runtime/device.h"

namespace texelnet::cuda {
namespace {

/// Owns the registration of one GL buffer, which must outlive it.
class Registration {
 public:
  explicit Registration(const gl::Buffer& buffer) {
    cudaGraphicsResource_t resource = nullptr;
    const cudaError_t status =
        cudaGraphicsGLRegisterBuffer(&resource, buffer.id(), cudaGraphicsRegisterFlagsWriteDiscard);
    if (status != cudaSuccess) {
      cudaGetLastError();
      throw Unavailable(std::string("CUDA cannot share OpenGL's buffers: ") +
                        cudaGetErrorString(status));
    }
    resource_.reset(resource);
  }

  /// Mapping waits for the GL calls before it, and GL calls after the unmapping wait for the copy.
  void write(MatrixView<const float> rows, cudaStream_t stream) {
    cudaGraphicsResource_t resource = resource_.get();
    check(cudaGraphicsMapResources(1, &resource, stream));
    void* mapped = nullptr;
    std::size_t size = 0;
    cudaError_t status = cudaGraphicsResourceGetMappedPointer(&mapped, &size, resource);
    if (status == cudaSuccess) {
      const std::size_t row_bytes = rows.columns() * sizeof(float);
      status = cudaMemcpy2DAsync(mapped, row_bytes, rows.data(), rows.stride() * sizeof(float),
                                 row_bytes, rows.rows(), cudaMemcpyDeviceToDevice, stream);
    }
    check(cudaGraphicsUnmapResources(1, &resource, stream));
    check(status);
  }

 private:
  std::unique_ptr<cudaGraphicsResource, decltype(&cudaGraphicsUnregisterResource)> resource_{
      nullptr, cudaGraphicsUnregisterResource};
};

class RegisteredBuffer final : public gl::SharedBuffer {
 public:
  RegisteredBuffer(Index rows, Index columns)
      : SharedBuffer(rows, columns),
        registrations_{Registration(buffer(0)), Registration(buffer(1))} {}

  void from_device(MatrixView<const float> rows, void* stream) override {
    registrations_.at(back_for(rows)).write(rows, static_cast<cudaStream_t>(stream));
    swap(rows.rows());
  }

 private:
  std::array<Registration, 2> registrations_;
};

}  // namespace

std::unique_ptr<gl::SharedBuffer> make_registered_buffer(Index rows, Index columns) {
  return std::make_unique<RegisteredBuffer>(rows, columns);
}

}  // namespace texelnet::cuda
