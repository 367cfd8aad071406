#pragma once

#include <mutex>

#include "arrays.h"

namespace texelnet::python {

/// A model that stays on its device from one call to the next. Calls take turns.
template <class Engine>
class Loaded {
 public:
  /// Calls `work(engine, stream)` with the GIL. "auto" chooses anew until it has taken a GPU.
  template <class Model, class Work>
  auto use(const Model& model, const backends::Request& request, const backends::Job& job,
           const Work& work) {
    const backends::CudaContextGuard visit;
    const std::unique_lock lock = without_gil([&] {
      std::unique_lock own(mutex_);
      if (!engine_ || request.name != request_.name || request.precision != request_.precision ||
          request.gpu != request_.gpu || (request.name == "auto" && backend_->name() == "cpu")) {
        engine_.reset();
        load(model, request, job);
        request_ = request;
      }
      backends::CudaContextGuard::enter(*backend_, request.gpu);
      return own;
    });
    return work(*engine_, backend_->stream());
  }

 private:
  template <class Model>
  void load(const Model& model, const backends::Request& request, const backends::Job& job) {
    if constexpr (std::is_same_v<Engine, som::LoadedUnits>) {
      auto backend = backends::open_som(request.name, job, {}, request.gpu);
      engine_ = backend->load_units(model);
      backend_ = std::move(backend);
    } else {
      backend_ =
          backends::open(request, job, [&](mlp::Backend& opened) { engine_ = opened.load(model); });
    }
  }

  std::mutex mutex_;
  backends::Request request_;
  std::unique_ptr<Processor> backend_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace texelnet::python
