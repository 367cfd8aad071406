#pragma once

#include "backends/backends.h"
#include "core/settings.h"

namespace texelnet::backends {

/// Declares --backend, --precision and the options of gl-passes.
void declare(SettingList& list, Request& request);

/// Declares the options of gl-passes alone.
void declare(SettingList& list, mlp_gl::PassOptions& passes);

/// Declares --backend for a job that has no shaders.
void declare_cuda_or_cpu(SettingList& list, std::string& backend);

}  // namespace texelnet::backends
