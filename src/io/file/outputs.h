#pragma once

#include <vector>

#include "io/file/files.h"

namespace texelnet::io {

/// Throws now if an output that is asked for cannot be written, or would replace an input or
/// another output. Empty names are passed over.
void check_outputs(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs);

/// Throws `UsageError` unless the name is empty or has one of these extensions.
void require_extension(const std::string& name, const std::vector<std::string>& extensions);

}  // namespace texelnet::io
