#pragma once

#include "gng/graph.h"
#include "io/file/files.h"

/// The files of a neural gas; docs/files.md describes them.
namespace texelnet::io {

constexpr int gng_format_version = 1;

gng::Model read_gng_model(const Path& path);

gng::Model decode_gng_model(std::string_view bytes);
std::string encode_gng_model(const gng::Model& model);

/// PLY or GraphML by the extension, and else a model. Throws `UsageError` for a PLY file of more
/// than three dimensions.
void write_graph(const Path& path, const gng::Model& model);
void require_graph_format(const Path& path, Index dimensions);

}  // namespace texelnet::io
