#include "cuda/interop/sharing.h"

#include "cuda/interop/registration.h"
#include "cuda/runtime/buffer.h"
#include "gl/context.h"

namespace texelnet::cuda {
namespace {

cudaStream_t as_stream(void* stream) { return static_cast<cudaStream_t>(stream); }

/// The back buffer stays mapped, so the trainer's thread needs no GL context and never waits for
/// one. The renderer maps and unmaps in a stream of its own, once a frame; an event orders the two.
class RegisteredBuffer final : public gl::SharedBuffer {
 public:
  RegisteredBuffer(Index rows, Index columns)
      : SharedBuffer(rows, columns),
        registrations_{Registration(buffer(0)), Registration(buffer(1))} {
    open(1);
  }
  ~RegisteredBuffer() override { cudaEventSynchronize(last_use_.get()); }
  RegisteredBuffer(const RegisteredBuffer&) = delete;
  RegisteredBuffer& operator=(const RegisteredBuffer&) = delete;

  void from_host(MatrixView<const float> rows) override { from_device(rows, renderer_.stream()); }

  void from_device(MatrixView<const float> rows, void* stream) override {
    admit(rows);
    check(cudaStreamWaitEvent(as_stream(stream), last_use_.get()));
    transfer(rows, {back_, rows.rows(), rows.columns(), rows.columns()}, as_stream(stream));
    check(cudaEventRecord(last_use_.get(), as_stream(stream)));
  }

 private:
  void hand_over(int back) override {
    check(cudaStreamWaitEvent(renderer_.stream(), last_use_.get()));
    registrations_.at(back).unmap(renderer_.stream());
    open(1 - back);
  }

  void open(int back) {
    back_ = registrations_.at(back).map_buffer(renderer_.stream());
    check(cudaEventRecord(last_use_.get(), renderer_.stream()));
  }

  Device renderer_;
  Event last_use_ = make_event(cudaEventDisableTiming);
  std::array<Registration, 2> registrations_;
  float* back_ = nullptr;
};

class RegisteredTexture final : public gl::SharedTexture {
 public:
  using SharedTexture::SharedTexture;

  void from_device(MatrixView<const float> rows, void* stream) override {
    check(cudaMemcpy2DToArrayAsync(registration_.map_texture(as_stream(stream)), 0, 0, rows.data(),
                                   rows.stride() * sizeof(float), rows.columns() * sizeof(float),
                                   rows.rows(), cudaMemcpyDeviceToDevice, as_stream(stream)));
    registration_.unmap(as_stream(stream));
  }

  void to_device(MatrixView<std::uint8_t> pixels, void* stream) override {
    check(cudaMemcpy2DFromArrayAsync(
        pixels.data(), pixels.stride(), registration_.map_texture(as_stream(stream)), 0, 0,
        pixels.columns(), pixels.rows(), cudaMemcpyDeviceToDevice, as_stream(stream)));
    registration_.unmap(as_stream(stream));
  }

 private:
  Registration registration_{*this};
};

/// A target that fetches what is published, and uploads it.
template <class Base>
class HostCopied : public Base {
 public:
  using Base::Base;

  void from_device(MatrixView<const float> rows, void* stream) override {
    fetched_.reshape(rows.rows(), rows.columns());
    fetch(rows, fetched_.view(), as_stream(stream));
    this->from_host(fetched_);
  }

 private:
  Matrix<float> fetched_;
};

class HostCopiedTexture final : public HostCopied<gl::SharedTexture> {
 public:
  using HostCopied::HostCopied;

  void to_device(MatrixView<std::uint8_t> pixels, void* stream) override {
    GreyImage host(pixels.rows(), pixels.columns());
    read({0, 0, host.columns(), host.rows()}, host.view());
    transfer(std::as_const(host).view(), pixels, as_stream(stream));
  }
};

template <class BufferType, class TextureType>
class SharingOf final : public gl::Sharing {
 public:
  using Sharing::Sharing;

  std::unique_ptr<gl::SharedBuffer> make_buffer(Index rows, Index columns) const override {
    return std::make_unique<BufferType>(rows, columns);
  }
  std::unique_ptr<gl::SharedTexture> make_texture(GLenum format, glm::ivec2 size) const override {
    return std::make_unique<TextureType>(format, size);
  }
};

bool draws_on_cuda_device() {
  int wanted = 0;
  check(cudaGetDevice(&wanted));
  unsigned count = 0;
  int found = -1;
  if (cudaGLGetDevices(&count, &found, 1, cudaGLDeviceListAll) != cudaSuccess) cudaGetLastError();
  return count > 0 && found == wanted;
}

}  // namespace

std::unique_ptr<gl::Sharing> make_sharing(bool through_host) {
  if (!through_host && draws_on_cuda_device()) {
    return std::make_unique<SharingOf<RegisteredBuffer, RegisteredTexture>>("");
  }
  return std::make_unique<SharingOf<HostCopied<gl::SharedBuffer>, HostCopiedTexture>>(
      through_host ? "that was asked for" : gl::renderer() + " draws, and is not CUDA's device");
}

Index downloaded_bytes() { return fetched_bytes; }

}  // namespace texelnet::cuda
