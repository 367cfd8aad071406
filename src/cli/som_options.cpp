#include "som_options.h"

#include <fmt/core.h>

namespace texelnet::cli {

void data_options(const Command& command, std::string& data, io::SampleOptions& options) {
  command.option("data", data, "Delimited text, .npy, IDX, .lrn or libsvm; gzipped too").required();
  command.option("--id-column", options.id_column, "The column that names the rows");
  command.option("--ignore", options.ignored, "Columns to leave out, by name or number")
      .comma_separated();
}

void label_options(const Command& command, io::SampleOptions& options) {
  command.option("--labels", options.labels_file, "A file with a label for each row");
  command.option("--label-column", options.label_column, "Or the column of the data that has them");
}

void preparation_options(const Command& command, jobs::PreparationSettings& settings) {
  command.option("--scale", settings.scale, "Each column: to deviation 1, or to 0..1")
      .one_of({"none", "standard", "range"});
  command
      .option("--picture-width", settings.options.picture_width,
              "If each row is a picture (from IDX or .npy)")
      .between(1, 1e9);
}

void take_picture_width(const io::Samples& samples, jobs::PreparationSettings& settings) {
  if (settings.options.picture_width == 0) settings.options.picture_width = samples.picture_width;
}

io::Samples read_prepared(const std::string& data, const io::SampleOptions& options,
                          const data::Inputs& inputs, const data::Preparation& preparation) {
  io::Samples samples = io::read_samples(data, options, inputs, preparation.columns);
  with_file_context(data, [&] { preparation.apply(samples.rows); });
  return samples;
}

Matrix<float> read_codebook(const std::string& path, const som::Grid& grid,
                            const data::Inputs& inputs, Index columns) {
  const io::Samples samples = io::read_samples(path, {.complete = true}, inputs, columns);
  const data::Rows rows(samples.rows);
  if (rows.rows() != grid.units()) {
    throw FileError(path, fmt::format("has {} rows, but a {}x{} map has {} units", rows.rows(),
                                      grid.width, grid.height, grid.units()));
  }
  return rows.to_dense();
}

std::vector<std::string> somoclu_files(const std::string& prefix) {
  if (prefix.empty()) return {};
  return {prefix + ".wts", prefix + ".bm", prefix + ".umx"};
}

std::string report_quality(const som::Grid& grid, std::span<const som::Match> matches,
                           Json& result) {
  const som::Quality found = som::quality(grid, matches);
  result["quantization_error"] = found.quantization_error;
  result["topographic_error"] = found.topographic_error;
  return fmt::format("quantisation error {:.4g}, topographic error {:.3f}",
                     found.quantization_error, found.topographic_error);
}

}  // namespace texelnet::cli
