#include "mlp_gl/gl_backend.h"

#include "gl/context.h"
#include "mlp/staged_page.h"
#include "mlp_gl/compute_page.h"
#include "mlp_gl/fused_engines.h"
#include "mlp_gl/graph_compute.h"
#include "mlp_gl/graph_fragments.h"
#include "mlp_gl/passes_engines.h"
#include "mlp_gl/tiled_engine.h"

namespace texelnet::mlp_gl {
namespace {

class GlBackend final : public mlp::Backend {
 public:
  GlBackend(Method method, PassOptions options, const std::optional<gl::Limits>& limits)
      : method_(method),
        options_(std::move(options)),
        limits_(limits.value_or(gl::query_limits())) {}

  std::string name() const override {
    if (method_ == Method::passes) return "gl-passes";
    return method_ == Method::fragment ? "gl-fragment" : "gl-compute";
  }

  DeviceInfo device() const override { return {gl::renderer(), gl::version(), gl::is_software()}; }

  std::unique_ptr<mlp::RowEngine> load(const mlp::Network& network) override {
    const bool fused = method_ != Method::passes && can_fuse(network);
    return fused ? make_fused_engine(network, method_, limits_) : by_layers(network);
  }

  std::unique_ptr<mlp::RowEngine> load_product(const Matrix<float>& weights,
                                               mlp::ProductMethod method) override {
    if (method != mlp::ProductMethod::own) return Backend::load_product(weights, method);
    return by_layers(mlp::product_network(weights));
  }

  std::unique_ptr<mlp::PageEngine> load(const mlp::ImageModel& model) override {
    if (!model.is_plain()) {
      if (options_.paper_arrangement)
        throw UsageError("the paper's arrangement takes only plain models, such as paper");
      return mlp::make_staged_page(model, load(model.network()));
    }
    if (method_ == Method::compute ? ComputePage::suits(model)
                                   : method_ == Method::fragment && can_fuse(model.network())) {
      return make_fused_engine(model, method_, limits_);
    }
    return make_passes_engine(model, options_, limits_);
  }

  std::unique_ptr<graph::Engine> load_graph(const graph::Graph& graph) override {
    if (method_ == Method::compute) return make_compute_graph(graph, limits_);
    return make_fragment_graph(graph, method_ == Method::fragment, limits_);
  }

  double time(const std::function<void()>& work) override { return gl::time_on_device(work); }

 private:
  std::unique_ptr<mlp::RowEngine> by_layers(const mlp::Network& network) const {
    auto engine = method_ == Method::compute ? make_tiled_engine(network, limits_) : nullptr;
    return engine ? std::move(engine) : make_passes_engine(network, options_, limits_);
  }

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
