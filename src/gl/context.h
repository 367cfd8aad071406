#pragma once

#include <functional>
#include <memory>
#include <string>

#include "gl/limits.h"

namespace texelnet::gl {

/// A headless OpenGL 4.6 or 4.5 context, current on the thread that made it.
class Context {
 public:
  /// This thread's context, made on the first GPU that offers one, else on a software renderer.
  /// It lives while anyone holds it. Throws `Unavailable`.
  static std::shared_ptr<Context> acquire();

  Context();
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

 private:
  bool open(void* device);

  void* display_ = nullptr;
  void* context_ = nullptr;
};

// These ask whichever context is current.

std::string renderer();
std::string version();
bool is_software();
Limits query_limits();

/// Throws if any call has failed, or the device was lost. Results count only after this.
void check_errors();

/// Waits for all that is queued.
void finish();

/// Seconds that the GPU spends on what `work` queues.
double time_on_device(const std::function<void()>& work);

}  // namespace texelnet::gl
