#pragma once

#include <functional>
#include <memory>
#include <string>

#include "gl/limits.h"

namespace texelnet::gl {

/// An OpenGL 4.6 or 4.5 context, current on the thread that made it.
class Context {
 public:
  /// This thread's context. If it has none, a headless one is made: on CUDA's device of that number
  /// if one is named, else on the first GPU from number `first_gpu` on that offers one, else on a
  /// software renderer. It lives while anyone holds it. Throws `Unavailable`.
  static std::shared_ptr<Context> acquire(int cuda_device = -1, int first_gpu = 0);

  /// Lets `acquire` stand for the window's context that is current, while the result lives.
  static std::shared_ptr<Context> adopt();

  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

 private:
  Context() = default;
  static std::shared_ptr<Context> make();
  bool open(void* device);

  void* display_ = nullptr;
  void* context_ = nullptr;
};

// These ask whichever context is current.

std::string renderer();
std::string version();
bool is_software();
Index integer(unsigned name);
Limits query_limits();

/// Throws if any call has failed, or the device was lost. Results count only after this.
void check_errors();

/// Waits for all that is queued.
void finish();

/// Seconds that the GPU spends on what `work` queues.
double time_on_device(const std::function<void()>& work);

}  // namespace texelnet::gl
