#include "mlp_gl/gl_backend.h"

#include "gl/context.h"
#include "mlp_gl/fused_engines.h"
#include "mlp_gl/passes_engines.h"

namespace texelnet::mlp_gl {
namespace {

class GlBackend final : public mlp::Backend {
 public:
  GlBackend(Method method, const PassOptions& options, const std::optional<gl::Limits>& limits)
      : method_(method), options_(options), limits_(limits.value_or(gl::query_limits())) {}

  std::string name() const override {
    if (method_ == Method::passes) return "gl-passes";
    return method_ == Method::fragment ? "gl-fragment" : "gl-compute";
  }

  mlp::DeviceInfo device() const override {
    return {gl::renderer(), gl::version(), gl::is_software()};
  }

  std::unique_ptr<mlp::RowEngine> load(const mlp::Network& network) override {
    if (method_ != Method::passes && can_fuse(network)) {
      return make_fused_engine(network, method_, limits_);
    }
    return make_passes_engine(network, options_, limits_);
  }

  std::unique_ptr<mlp::PageEngine> load(const mlp::ImageModel& model) override {
    const bool window_fits = method_ == Method::fragment || model.reach() <= max_compute_reach;
    if (method_ != Method::passes && can_fuse(model.network()) && window_fits) {
      return make_fused_engine(model, method_, limits_);
    }
    return make_passes_engine(model, options_, limits_);
  }

  double time(const std::function<void()>& work) override { return gl::time_on_device(work); }

 private:
  std::shared_ptr<gl::Context> context_ = gl::Context::acquire();
  Method method_;
  PassOptions options_;
  gl::Limits limits_;
};

}  // namespace

std::unique_ptr<mlp::Backend> make_gl_backend(Method method, const PassOptions& options,
                                              const std::optional<gl::Limits>& limits) {
  return std::make_unique<GlBackend>(method, options, limits);
}

// Weights become literals and values live in registers, so the code and the time to compile it
// grow with the one, and spills with the other.
bool can_fuse(const mlp::Network& network) {
  return network.weight_count() <= 8192 && std::max(network.inputs(), network.widest()) <= 128;
}

}  // namespace texelnet::mlp_gl
