#pragma once

#include "data/table.h"
#include "io/file/files.h"
#include "io/table/table_format.h"

namespace texelnet::io {

/// Reads .npy, IDX, FCS, ESOM's .lrn and .wts, or delimited text; gzipped too.
data::Table read_table(const Path& path, const TableFormat& format = {});
data::Table decode_table(const Path& source, std::string bytes, const TableFormat& format = {});

/// Throws `UsageError` unless the extension is .csv, .tsv or .npy.
void require_table_extension(const Path& path);

/// Text files get `header` as their first line, unless it is empty, and `labels`, if there are
/// any, as their first column.
void write_table(const Path& path, const Matrix<float>& values,
                 const std::vector<std::string>& header = {},
                 const std::vector<std::string_view>& labels = {});

}  // namespace texelnet::io
