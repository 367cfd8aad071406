#pragma once

#include "gl/limits.h"
#include "gl/program.h"
#include "graph/engine.h"
#include "mlp_gl/graph_kernels.h"

namespace texelnet::mlp_gl {

/// What the engines for graphs share: they keep their last plan, and convert arrays to planes and
/// back on the device, so that only the values themselves cross the bus.
class GraphEngine : public graph::Engine {
 public:
  void prepare(const graph::Plan& plan) final;
  void upload(int plane, graph::ImageView<const float> values) final;
  void upload(int plane, graph::ImageView<const std::uint8_t> values) final;
  void download(graph::ImageView<float> values) final;
  void download(graph::ImageView<std::uint8_t> values) final;

  const graph::Graph& graph() const { return kernels_.graph(); }

  /// Starts to compile a compute shader that can `load` and `store` the texels of a plane.
  gl::Program compile_transfer(std::string_view source) const;

  /// Points such a program at a plane of the prepared plan.
  virtual void bind_plane(const gl::Program& transfer, int plane) const = 0;

 protected:
  /// `plane_access` is the GLSL of `load` and `store`.
  GraphEngine(KernelGraph kernels, std::string plane_access);

  /// Allocates the planes and compiles the kernels for a plan that differs from the last.
  virtual void place(const graph::Plan& plan) = 0;

  const KernelGraph& kernels() const { return kernels_; }

 private:
  template <class T>
  void upload_array(int plane, graph::ImageView<const T> values);
  template <class T>
  void download_array(graph::ImageView<T> values);
  template <class T>
  void convert(const gl::Program& program, int plane, graph::ImageView<T> values, Index threads);

  KernelGraph kernels_;
  std::string plane_access_;
  gl::Program upload_, download_;
  gl::Buffer array_;
  gl::StagingBuffer staging_;
  std::vector<Index> geometry_;  ///< all that tells the prepared plan from another
  int output_ = 0;
};

}  // namespace texelnet::mlp_gl
