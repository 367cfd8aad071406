#pragma once

#include "command.h"
#include "io/table/samples.h"
#include "jobs/settings.h"
#include "som/map.h"

/// What the commands for maps and Kohonen classifiers share.
namespace texelnet::cli {

/// The data, and --id-column and --ignore.
void data_options(const Command& command, std::string& data, io::SampleOptions& options);
void label_options(const Command& command, io::SampleOptions& options);

/// --scale and --picture-width.
void preparation_options(const Command& command, jobs::PreparationSettings& settings);

/// From the file, unless the user has given one.
void take_picture_width(const io::Samples& samples, jobs::PreparationSettings& settings);

/// Reads rows for a model, and prepares them.
io::Samples read_prepared(const std::string& data, const io::SampleOptions& options,
                          const data::Inputs& inputs, const data::Preparation& preparation);

/// The vectors of a table or a .wts file, one for each unit.
Matrix<float> read_codebook(const std::string& path, const som::Grid& grid,
                            const data::Inputs& inputs, Index columns);

/// PREFIX.wts, .bm and .umx; none for an empty prefix.
std::vector<std::string> somoclu_files(const std::string& prefix);

/// Adds "quantization_error" and "topographic_error" to `result`, and says them in words.
std::string report_quality(const som::Grid& grid, std::span<const som::Match> matches,
                           Json& result);

}  // namespace texelnet::cli
