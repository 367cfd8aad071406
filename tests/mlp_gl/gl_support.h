#pragma once

#include <utility>

#include "mlp_gl/gl_backend.h"
#include "support/networks.h"

namespace texelnet::mlp_gl {

template <class P>
std::unique_ptr<mlp::Backend> open_with(const gl::Limits& limits, const PassOptions& options = {}) {
  const std::string& name = P::request().name;
  return make_gl_backend(name == "gl-passes"     ? Method::passes
                         : name == "gl-fragment" ? Method::fragment
                                                 : Method::compute,
                         options, limits);
}

/// Stands in for one of the loader's function pointers while it lives.
template <class Function>
class Substitute {
 public:
  Substitute(Function& pointer, std::type_identity_t<Function> other)
      : pointer_(pointer), original_(std::exchange(pointer, other)) {}
  ~Substitute() { pointer_ = original_; }
  Substitute(const Substitute&) = delete;
  Substitute& operator=(const Substitute&) = delete;

 private:
  Function& pointer_;
  Function original_;
};

}  // namespace texelnet::mlp_gl
