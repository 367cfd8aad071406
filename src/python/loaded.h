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
        backend_ = backends::open(request, job,
                                  [&](mlp::Backend& opened) { engine_ = opened.load(model); });
        request_ = request;
      }
      backends::CudaContextGuard::enter(*backend_, request.gpu);
      return own;
    });
    return work(*engine_, backend_->stream());
  }

 private:
  std::mutex mutex_;
  backends::Request request_;
  std::unique_ptr<mlp::Backend> backend_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace texelnet::python
