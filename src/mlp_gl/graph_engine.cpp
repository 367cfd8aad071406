#include "mlp_gl/graph_engine.h"

#include <fmt/core.h>

#include "core/error.h"
#include "embedded/graph_shaders.h"
#include "gl/context.h"

namespace texelnet::mlp_gl {
namespace {

using graph::ImageView;

/// Whether the array on the device has its channels apart, which then spares the host a shuffle.
template <class T>
bool is_planar(ImageView<T> view) {
  return view.x_stride == 1 && view.channels > 1;
}

/// The same image with no gaps, at `data`.
template <class T, class U>
ImageView<T> dense_like(ImageView<U> view, T* data) {
  return (is_planar(view) ? ImageView<T>::planar : ImageView<T>::interleaved)(
      data, view.channels, view.width, view.height);
}

template <class T>
void copy_image(ImageView<const T> from, ImageView<T> to) {
  const auto is_interleaved = [](auto view) {
    return view.x_stride == view.channels && (view.channels == 1 || view.channel_stride == 1);
  };
  for (Index y = 0; y < from.height; ++y) {
    if (is_interleaved(from) && is_interleaved(to)) {
      std::copy_n(&from(0, 0, y), from.width * from.channels, &to(0, 0, y));
      continue;
    }
    for (Index c = 0; c < from.channels; ++c) {
      if (from.x_stride == 1 && to.x_stride == 1) {
        std::copy_n(&from(c, 0, y), from.width, &to(c, 0, y));
      } else {
        for (Index x = 0; x < from.width; ++x) to(c, x, y) = from(c, x, y);
      }
    }
  }
}

/// llvmpipe silently ends an invocation's loops after 65,535 rounds in all.
void require_short_loops(const KernelGraph& graph, const graph::Plan& plan, const Kernel& kernel) {
  const graph::Pass& pass = graph.pass(kernel.first_pass);
  Index rounds = Index{pass.x.taps + 2} * pass.y.taps;
  if (pass.operation == graph::Operation::convolution)
    rounds = (Index{pass.x.taps} * pass.y.taps + 4) * graph.input_sheets(pass);
  const Rect& reduced = planned_pass(plan, kernel.first_pass).reduced;
  if (std::max({rounds, reduced.width, reduced.height}) > 65'000 && gl::is_software()) {
    throw Error(fmt::format("pass {} sums too many values for {}; the cpu back end runs it",
                            kernel.first_pass + 1, gl::renderer()));
  }
}

}  // namespace

GraphEngine::GraphEngine(KernelGraph kernels, std::string plane_access)
    : kernels_(std::move(kernels)),
      plane_access_(std::move(plane_access)),
      upload_(
          compile_transfer("#define UPLOAD\n" + std::string(graph_shaders::array_transfer_glsl))),
      download_(compile_transfer(graph_shaders::array_transfer_glsl)) {}

gl::Program GraphEngine::compile_transfer(std::string_view source) const {
  return gl::Program::start({plane_access_, source});
}

void GraphEngine::prepare(const graph::Plan& plan) {
  std::vector<Index> geometry{plan.planes[0].width, plan.planes[0].height, plan.output};
  const auto note = [&](const Rect& rect) {
    geometry.insert(geometry.end(), {rect.x, rect.y, rect.width, rect.height});
  };
  for (const graph::PlannedPlane& plane : plan.planes) note(plane.region);
  for (const graph::PlannedPass& pass : plan.passes) note(pass.reduced);
  if (geometry == geometry_) return;
  geometry_.clear();
  for (const Kernel* kernel : kernels_.kernels(plan)) require_short_loops(kernels_, plan, *kernel);
  place(plan);
  upload_.wait();
  download_.wait();
  geometry_ = std::move(geometry);
  output_ = plan.output;
}

template <class T>
void GraphEngine::convert(const gl::Program& program, int plane, ImageView<T> values,
                          Index threads) {
  constexpr Index groups_across = 32768;
  const Index groups = divide_up(threads, 256);
  array_.bind(3);
  bind_plane(program, plane);
  program.set("channels", int(values.channels))
      .set("is_planar", is_planar(values))
      .set("has_bytes", sizeof(T) == 1)
      .dispatch({std::min(groups, groups_across), divide_up(groups, groups_across)});
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

template <class T>
void GraphEngine::upload_array(int plane, ImageView<const T> values) {
  const Index area = values.width * values.height;
  const Index bytes = round_up(area * values.channels * Index{sizeof(T)}, 4);
  copy_image(values, dense_like(values, static_cast<T*>(staging_.map(bytes))));
  array_.reserve(bytes);
  staging_.copy_to(array_, bytes);
  convert(upload_, plane, values, area * kernels_.sheets(plane));
}

template <class T>
void GraphEngine::download_array(ImageView<T> values) {
  const Index count = values.width * values.height * values.channels;
  const Index words = divide_up(count * Index{sizeof(T)}, 4);
  array_.reserve(4 * words);
  convert(download_, output_, values, words);
  copy_image(dense_like(values, static_cast<const T*>(staging_.copy_from(array_, 4 * words))),
             values);
}

void GraphEngine::upload(int plane, ImageView<const float> values) { upload_array(plane, values); }
void GraphEngine::upload(int plane, ImageView<const std::uint8_t> values) {
  upload_array(plane, values);
}
void GraphEngine::download(ImageView<float> values) { download_array(values); }
void GraphEngine::download(ImageView<std::uint8_t> values) { download_array(values); }

}  // namespace texelnet::mlp_gl
