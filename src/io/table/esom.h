#pragma once

#include "io/table/table_file.h"
#include "som/backend.h"

/// The text files of the Databionic ESOM Tools, as somoclu reads and writes them.
namespace texelnet::io {

/// Whether the text starts with a line such as "% 28".
bool looks_like_esom(std::string_view text);

/// Reads .lrn and .wts. A key column becomes the row names, and columns of unused types are left
/// out.
data::Table decode_esom(std::string_view text);

void write_wts(const Path& path, const som::Grid& grid, const Matrix<float>& units);
void write_umx(const Path& path, const som::Grid& grid, std::span<const float> u_matrix);

/// A row with no unit gets -1 for both of its places.
void write_bm(const Path& path, const som::Grid& grid, std::span<const som::Match> matches);

}  // namespace texelnet::io
