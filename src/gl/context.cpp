#include "gl/context.h"

#include <fmt/core.h>
#include <glad/egl.h>
#include <glad/gl.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/error.h"
#include "core/progress.h"
#include "gl/objects.h"

namespace texelnet::gl {
namespace {

thread_local std::weak_ptr<Context> living;

/// Every EGL device: that of CUDA first, then other GPUs from `first_gpu` on. CUDA_VISIBLE_DEVICES
/// does not reorder them.
std::vector<EGLDeviceEXT> list_devices(int cuda_device, int first_gpu) {
  if (gladLoaderLoadEGL(EGL_NO_DISPLAY) == 0) {
    throw Unavailable("libEGL.so.1 is missing; install libegl1 and an OpenGL driver");
  }
  std::vector<EGLDeviceEXT> devices(32);
  EGLint count = 0;
  if (eglQueryDevicesEXT != nullptr && eglQueryDeviceStringEXT != nullptr) {
    eglQueryDevicesEXT(EGLint(devices.size()), devices.data(), &count);
  }
  devices.resize(count);
  const auto software =
      std::stable_partition(devices.begin(), devices.end(), [](EGLDeviceEXT device) {
        const char* extensions = eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
        return extensions != nullptr &&
               std::string_view(extensions).find("EGL_MESA_device_software") ==
                   std::string_view::npos;
      });
  if (const Index gpus = software - devices.begin(); gpus > 1)
    std::rotate(devices.begin(), devices.begin() + first_gpu % gpus, software);
  std::stable_partition(devices.begin(), devices.end(), [&](EGLDeviceEXT device) {
    EGLAttrib number = -1;
    return cuda_device >= 0 &&
           eglQueryDeviceAttribEXT(device, EGL_CUDA_DEVICE_NV, &number) == EGL_TRUE &&
           number == cuda_device;
  });
  return devices;
}

/// Prefers a context that reports a reset of the GPU; not every driver has one.
EGLContext create_context(EGLDisplay display) {
  for (const EGLint on_reset : {EGL_LOSE_CONTEXT_ON_RESET, EGL_NO_RESET_NOTIFICATION}) {
    for (const EGLint minor : {6, 5}) {
      // clang-format off
      const std::array<EGLint, 9> attributes{
          EGL_CONTEXT_MAJOR_VERSION, 4,
          EGL_CONTEXT_MINOR_VERSION, minor,
          EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
          EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, on_reset,
          EGL_NONE};
      // clang-format on
      EGLContext context =
          eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes.data());
      if (context != EGL_NO_CONTEXT) return context;
    }
  }
  return EGL_NO_CONTEXT;
}

std::string text(GLenum name) { return reinterpret_cast<const char*>(glGetString(name)); }

/// Lets the driver compile the programs of `Program::start` side by side.
void allow_parallel_compiling() {
  for (GLuint i = 0; i < integer(GL_NUM_EXTENSIONS); ++i) {
    const std::string_view name = reinterpret_cast<const char*>(glGetStringi(GL_EXTENSIONS, i));
    if (name != "GL_KHR_parallel_shader_compile") continue;
    reinterpret_cast<void (*)(GLuint)>(eglGetProcAddress("glMaxShaderCompilerThreadsKHR"))(16);
  }
}

}  // namespace

std::shared_ptr<Context> Context::make() { return std::shared_ptr<Context>(new Context); }

std::shared_ptr<Context> Context::adopt() {
  std::shared_ptr<Context> context = make();
  living = context;
  return context;
}

std::shared_ptr<Context> Context::acquire(int cuda_device, int first_gpu) {
  if (std::shared_ptr<Context> context = living.lock()) return context;
  std::shared_ptr<Context> context = make();
  for (EGLDeviceEXT device : list_devices(cuda_device, first_gpu)) {
    if (!context->open(device)) continue;
    living = context;
    return context;
  }
  throw Unavailable(
      "no driver offers OpenGL 4.5 through EGL; install your GPU's, or libegl-mesa0 and "
      "libgl1-mesa-dri");
}

bool Context::open(void* device) {
  display_ = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
  if (display_ == EGL_NO_DISPLAY || eglInitialize(display_, nullptr, nullptr) == EGL_FALSE) {
    return false;
  }
  gladLoaderLoadEGL(display_);  // Only an initialised display tells glad its version.
  if (eglBindAPI(EGL_OPENGL_API) == EGL_FALSE) return false;
  context_ = create_context(display_);
  if (context_ == EGL_NO_CONTEXT) return false;
  if (eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_FALSE ||
      gladLoadGL(eglGetProcAddress) == 0) {
    eglDestroyContext(display_, std::exchange(context_, EGL_NO_CONTEXT));
    return false;
  }
  allow_parallel_compiling();
  return true;
}

// The display stays initialised: EGL shares it with everyone in the process, and counts no users.
Context::~Context() {
  if (context_ == EGL_NO_CONTEXT) return;
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display_, context_);
}

std::string renderer() { return text(GL_RENDERER); }
std::string version() { return "OpenGL " + text(GL_VERSION); }

bool is_software() {
  const std::string name = renderer();
  return name.find("llvmpipe") != std::string::npos || name.find("softpipe") != std::string::npos;
}

Index integer(unsigned name) {
  GLint64 value = 0;
  glGetInteger64v(name, &value);
  return value;
}

Limits query_limits() {
  Limits limits;
  limits.texture_size = integer(GL_MAX_TEXTURE_SIZE);
  limits.buffer_bytes = std::min(integer(GL_MAX_SHADER_STORAGE_BLOCK_SIZE), Index{1} << 28);
  limits.plane_bytes = std::min(integer(GL_MAX_SHADER_STORAGE_BLOCK_SIZE), Index{INT32_MAX});
  return limits;
}

void check_errors() {
  if (glGetGraphicsResetStatus() != GL_NO_ERROR) {
    throw DeviceError("the OpenGL device was lost; its driver may have reset it");
  }
  const GLenum error = glGetError();
  if (error == GL_OUT_OF_MEMORY) throw DeviceError("the OpenGL device is out of memory");
  if (error != GL_NO_ERROR) throw DeviceError(fmt::format("OpenGL reported error {:#06x}", error));
}

void finish() { glFinish(); }

double time_on_device(const std::function<void()>& work) {
  glFinish();
  if (is_software()) {  // llvmpipe's timer leaves out compute work.
    const Stopwatch watch;
    work();
    glFinish();
    return watch.seconds();
  }
  // Timestamps, because two measurements of elapsed time may not nest.
  const Timestamp start;
  work();
  const Timestamp end;
  const GLuint64 nanoseconds = end.nanoseconds() - start.nanoseconds();
  check_errors();
  return double(nanoseconds) * 1e-9;
}

}  // namespace texelnet::gl
