#include "jobs/sample_source.h"

#include <fmt/core.h>

#include "io/table/cell_numbers.h"
#include "io/table/spillover.h"

namespace texelnet::jobs {

void declare(SettingList& list, data::ColumnChoice& columns) {
  list.option("--columns", columns.inputs,
              "The columns to take as numbers, by name or number (all but ids and labels)")
      .comma_separated();
  list.option("--ignore", columns.ignored, "The columns to leave out, by name or number")
      .comma_separated();
}

void declare(SettingList& list, io::SampleOptions& options) {
  list.option("--id-column", options.columns.id, "The column that names the rows");
  declare(list, options.columns);
  options.format.declare(list);
}

void declare_labels(SettingList& list, io::SampleOptions& options) {
  list.option("--labels", options.labels_file, "A file with a label for each row");
  list.option("--label-column", options.columns.label, "The column that holds the labels");
}

void SampleSource::declare(SettingList& list) {
  list.option("data", path,
              "A table: delimited text, .npy, IDX, FCS, .lrn or libsvm, gzipped or not")
      .required();
  jobs::declare(list, options);
}

void SampleSources::declare(SettingList& list) {
  list.option("data", paths,
              "Tables, or folders of them: delimited text, .npy, IDX, FCS, .lrn or libsvm, gzipped "
              "or not")
      .required();
  jobs::declare(list, options);
}

void ChannelSettings::declare(SettingList& list) {
  list.option("--compensate", compensate,
              "Compensate by the spillover matrix in this table, or with no value by each FCS "
              "file's own")
      .alone_means(own_matrix);
  list.option("--transform", transform,
              "Transform the markers by logicle, arcsinh (cofactor 5) or arcsinh:COFACTOR");
}

data::ChannelSteps ChannelSettings::steps() const {
  data::ChannelSteps steps{!compensate.empty(), {}, data::Transform::parse(transform)};
  if (!steps.compensates || compensate == own_matrix) return steps;
  if (const std::string ending = io::extension(compensate);
      is_directory(io::Path(compensate)) || ending == ".fcs" || ending == ".lmd") {
    throw UsageError(
        fmt::format("{} is no spillover table; give the data before --compensate", compensate));
  }
  steps.spillover = io::read_spillover(compensate);
  return steps;
}

io::Samples SampleSource::read(Reporter& reporter) const {
  io::SampleOptions shared = options;
  shared.share = reporter.ranks().share();
  io::Samples samples = io::read_samples(path, shared);
  reporter.notes(samples.notes);
  reporter.account(samples.account);
  return samples;
}

io::Samples SampleSource::read(const data::Inputs& inputs, const data::Preparation& preparation,
                               Reporter& reporter) const {
  io::Samples samples = io::read_samples(path, options, {inputs, preparation.columns});
  with_file_context(path, [&] { preparation.apply(samples.rows); });
  reporter.notes(samples.notes);
  reporter.account(samples.account);
  return samples;
}

Matrix<float> read_codebook(const std::string& path, const som::Grid& grid,
                            const data::Inputs& inputs, Index columns) {
  // Only the number of units tells whether a first row of numbers holds the names.
  io::SampleOptions options{.complete = true};
  const auto is_number = [](const std::string& name) { return io::is_number_cell(name); };
  if (std::ranges::any_of(inputs.names, is_number)) {
    options.format.has_header =
        io::read_table(path, {.has_no_header = true}).rows() == grid.units() + 1;
  }
  // A codebook's values have been compensated and transformed already.
  const io::Samples samples =
      io::read_samples(path, options, {{inputs.names, inputs.from_zero, inputs.markers}, columns});
  const data::Rows rows(samples.rows);
  if (rows.rows() != grid.units()) {
    throw FileError(path, fmt::format("has {} rows, but a {}x{} map has {} units", rows.rows(),
                                      grid.width, grid.height, grid.units()));
  }
  return rows.to_dense();
}

}  // namespace texelnet::jobs
