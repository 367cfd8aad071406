#pragma once

#include "data/cytometry.h"
#include "io/file/files.h"

namespace texelnet::io {

/// From a square table with the channels as its header, in shares of 1 or in per cent. One more
/// column may name the rows.
data::Spillover read_spillover(const Path& path);

/// Compensates a table if the steps say so: by their matrix, or else by the table's own.
void compensate(data::Table& table, const data::ChannelSteps& steps);

}  // namespace texelnet::io
