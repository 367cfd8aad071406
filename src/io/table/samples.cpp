#include "io/table/samples.h"

#include <fmt/format.h>

#include <cmath>

#include "core/strings.h"
#include "data/columns.h"
#include "io/file/lines.h"
#include "io/table/arrays.h"
#include "io/table/labels.h"
#include "io/table/libsvm.h"
#include "io/table/spillover.h"

namespace texelnet::io {
namespace {

/// A marker may have moved to another channel from one file to the next.
void follow_markers(const data::Table& table, const data::Inputs& inputs,
                    std::vector<std::string>& names, std::vector<std::string>& notes) {
  for (std::size_t i = 0; i < inputs.markers.size(); ++i) {
    const std::string& marker = inputs.markers[i];
    const std::optional<Index> channel = table.find(names[i]);
    const std::string found = channel ? table.columns[*channel].marker : "";
    if (marker.empty() || lower_case(found) == lower_case(marker)) continue;
    if (const std::vector<Index> marked = table.with_marker(marker); marked.size() == 1) {
      names[i] = table.columns[marked[0]].name;
      notes.push_back(fmt::format("{} is taken from the channel {}, and not from {}",
                                  excerpt(marker), excerpt(names[i]), excerpt(inputs.names[i])));
    } else if (!found.empty()) {
      notes.push_back(fmt::format("the channel {} measures {}, and is taken as the model's {}",
                                  excerpt(names[i]), excerpt(found), excerpt(marker)));
    } else if (!channel && table.find(marker)) {
      names[i] = marker;
    }
  }
}

data::ColumnRoles find_roles(const data::Table& table, const SampleOptions& options,
                             const ModelInputs& wanted, std::vector<std::string>& notes) {
  const bool wants_label = options.labels_file.empty();
  if (!table.has_header() || wanted.inputs.names.empty()) {
    return select_columns(table, options.columns, wants_label);
  }
  std::vector<std::string> names = wanted.inputs.names;
  follow_markers(table, wanted.inputs, names, notes);
  return select_other_columns(table, options.columns, wants_label, model_columns(table, names));
}

void check_numbers(const data::Table& table, std::span<const Index> columns,
                   const SampleOptions& options) {
  bool any = options.share.count > 1 || table.rows() == 0;  // Others may have some.
  for (Index row = 0; row < table.rows(); ++row) {
    for (const Index column : columns) {
      const float value = table.values(row, column);
      if (std::abs(value) <= data::max_magnitude) {
        any = true;
      } else if (std::isfinite(value)) {
        throw table.bad_cell(row, column, fmt::format("is past {:.0e}", data::max_magnitude));
      } else if (options.complete || !table.is_missing(row, column)) {
        throw table.bad_cell(row, column);
      }
    }
  }
  if (!any) throw FileError(table.source, "every cell is missing");
}

std::vector<std::string> labels_of(const data::Table& table, Index column, Index first,
                                   bool complete) {
  std::vector<std::string> labels;
  for (Index row = first; row < table.rows(); ++row) {
    const bool none = table.is_missing(row, column);
    if (none && complete) throw table.bad_cell(row, column, "is no label");
    const bool number = std::isfinite(table.values(row, column));
    labels.push_back(none ? "" : number ? table.label(row, column) : table.text(row, column));
  }
  return labels;
}

/// A column that is empty in every row has left the table. If the model's width shows that it was
/// meant, it comes back as missing cells.
Matrix<float> take_numbers(data::Table& table, std::span<const Index> columns,
                           const ModelInputs& wanted, bool complete) {
  const Index count = std::ssize(columns);
  const bool by_position = !complete && count < wanted.columns &&
                           wanted.columns == table.file_width && count == std::ssize(table.columns);
  if (wanted.columns > 0 && count != wanted.columns && !by_position) {
    throw FileError(table.source,
                    fmt::format("has {} columns of numbers, but the model takes {}{}", count,
                                wanted.columns, count > wanted.columns ? "; see --ignore" : ""));
  }
  if (!by_position && count == table.values.columns() &&
      std::ranges::adjacent_find(columns, std::greater_equal()) == columns.end()) {
    return std::move(table.values);
  }
  Matrix<float> values(table.rows(), std::max(count, wanted.columns), NAN);
  for (Index row = 0; row < table.rows(); ++row) {
    for (Index i = 0; i < count; ++i) {
      values(row, by_position ? table.columns[columns[i]].position : i) =
          table.values(row, columns[i]);
    }
  }
  return values;
}

Samples from_libsvm(std::string_view text, const SampleOptions& options,
                    const ModelInputs& wanted) {
  if (options.columns != data::ColumnChoice()) {
    throw Error("columns cannot be picked from a libsvm file");
  }
  if ((wanted.columns > 0 ? wanted.inputs.channels : options.channels) != data::ChannelSteps())
    throw Error("a libsvm file cannot be compensated or transformed");
  require_text(text);
  Libsvm file = decode_libsvm(text, wanted.inputs.from_zero);
  if (wanted.columns > 0 && file.rows.width > wanted.columns) {
    throw Error(
        fmt::format("has {} columns, but the model takes {}", file.rows.width, wanted.columns));
  }
  file.rows.width = std::max(file.rows.width, wanted.columns);
  const auto unlabelled = std::ranges::find(file.labels, "");
  if (options.complete && options.labels_file.empty() && unlabelled != file.labels.end()) {
    throw Error(fmt::format("row {} has no label", unlabelled - file.labels.begin() + 1));
  }
  Samples samples{.inputs = {{}, file.from_zero},
                  .labels = std::move(file.labels),
                  .account = {file.rows.rows(), file.rows.rows()}};
  if (double(file.rows.rows()) * double(file.rows.width) <= 10 * double(file.rows.values.size())) {
    samples.rows = data::Rows(file.rows).to_dense();
  } else {
    samples.rows = std::move(file.rows);
  }
  return samples;
}

/// Text is read whole on every rank: what a column is for follows from all of its cells.
Samples read_rows(const Path& path, const SampleOptions& options, const ModelInputs& wanted,
                  Index& all_rows) {
  if (options.share.count > 1 && options.columns.label.empty() && options.columns.id.empty()) {
    if (std::optional<data::Table> table = read_array_share(path, options.share, all_rows)) {
      table->account = {all_rows, all_rows};
      return samples_of(*std::move(table), options, wanted);
    }
  }
  std::string bytes = read_unzipped(path);
  Samples samples =
      looks_like_libsvm(bytes)
          ? from_libsvm(bytes, options, wanted)
          : samples_of(decode_table(path, std::move(bytes), options.format), options, wanted);
  all_rows = data::Rows(samples.rows).rows();
  if (options.share.count > 1) samples.rows = share_of(samples.rows, options.share);
  return samples;
}

}  // namespace

Samples read_samples(const Path& path, const SampleOptions& options, const ModelInputs& wanted) {
  Index rows = 0;
  Samples samples = with_file_context(path, [&] { return read_rows(path, options, wanted, rows); });
  samples.account.require_used(rows);
  if (!options.labels_file.empty()) samples.labels = read_labels(path, rows, samples.gaps, options);
  return samples;
}

Samples samples_of(data::Table table, const SampleOptions& options, const ModelInputs& wanted) {
  Samples samples{
      .inputs = {.channels = wanted.columns > 0 ? wanted.inputs.channels : options.channels},
      .picture_width = table.picture_width,
      .gaps = table.gaps,
      .notes = table.notes,
      .account = table.account};
  const data::ColumnRoles roles = find_roles(table, options, wanted, samples.notes);
  samples.notes.insert(samples.notes.end(), roles.notes.begin(), roles.notes.end());
  samples.other_numbers = roles.other_numbers;
  compensate(table, samples.inputs.channels);
  check_numbers(table, roles.numbers, options);
  samples.inputs.names = table.names(roles.numbers);
  for (const Index column : roles.numbers) {
    if (table.is_fcs && !samples.inputs.names.empty())
      samples.inputs.markers.push_back(table.columns[column].marker);
  }
  if (roles.label && options.labels_file.empty()) {
    samples.labels = labels_of(table, *roles.label, 0, options.complete);
  }
  for (Index row = 0; row < table.rows() && roles.id; ++row) {
    samples.ids.push_back(table.text(row, *roles.id));
  }
  if (std::ssize(roles.numbers) != table.values.columns()) samples.picture_width = 0;
  Matrix<float> rows = take_numbers(table, roles.numbers, wanted, options.complete);
  const std::vector<std::string> linear =
      transform_markers(wanted.columns > 0 ? wanted.inputs : samples.inputs, rows);
  if (!linear.empty() && wanted.columns == 0) {
    samples.notes.push_back(
        fmt::format("channels that measure no marker are not transformed, and need --scale: {}",
                    fmt::join(linear, ", ")));
  }
  samples.rows = std::move(rows);
  return samples;
}

Samples channels_of(data::Table table, const std::vector<std::string>& columns,
                    const data::ChannelSteps& steps) {
  std::vector<Index> chosen = columns.empty() ? table.columns_except({}) : std::vector<Index>();
  for (const std::string& name : columns) chosen.push_back(table.column(name));
  Samples samples{.inputs = {.channels = steps}, .notes = table.notes};
  for (const Index column : chosen) {
    samples.inputs.names.push_back(table.columns[column].name);
    samples.inputs.markers.push_back(table.columns[column].marker);
  }
  compensate(table, steps);
  Matrix<float> rows = take_numbers(table, chosen, {}, true);
  transform_markers(samples.inputs, rows);
  samples.rows = std::move(rows);
  return samples;
}

std::vector<std::string> read_labels(const Path& data, Index rows, std::span<const Index> gaps,
                                     const SampleOptions& options) {
  const data::Table table = read_table(options.labels_file);
  const std::vector<Index> columns = table.columns_except({});
  if (columns.empty() || columns.size() > 2) {
    throw FileError(table.source, fmt::format("has {} columns; labels are one column, after an "
                                              "optional id",
                                              columns.size()));
  }
  const Index rows_and_gaps = rows + std::ssize(gaps);
  const bool covers_gaps = table.rows() == rows_and_gaps && !gaps.empty();
  std::vector<std::string> labels =
      labels_of(table, columns.back(),
                first_label_row(table, data, covers_gaps ? rows_and_gaps : rows), options.complete);
  if (!covers_gaps) return labels;
  const std::vector<int> real = with_gaps(std::vector<int>(rows, 1), gaps);
  std::vector<std::string> kept;
  for (Index i = 0; i < rows_and_gaps; ++i) {
    if (real[i] == 1) kept.push_back(std::move(labels[i]));
  }
  return kept;
}

data::AnyMatrix share_of(const data::Rows& rows, Share share) {
  require_rows_for_all(rows.rows(), share);
  const Index first = share.first(rows.rows());
  const Index end = share.end(rows.rows());
  const data::SparseMatrix* all = rows.sparse();
  if (all == nullptr) return rows.gather(end - first, [&](Index i) { return first + i; });
  const Index skipped = all->starts[first];
  data::SparseMatrix own{all->width,
                         {all->starts.begin() + first, all->starts.begin() + end + 1},
                         {all->indices.begin() + skipped, all->indices.begin() + all->starts[end]},
                         {all->values.begin() + skipped, all->values.begin() + all->starts[end]}};
  for (Index& start : own.starts) start -= skipped;
  return own;
}

std::vector<std::string> transform_markers(const data::Inputs& inputs, MatrixView<float> rows) {
  if (inputs.channels.transform.kind == data::Transform::Kind::none) return {};
  std::vector<Index> markers;
  std::vector<std::string> others;
  for (Index x = 0; x < rows.columns(); ++x) {
    if (inputs.names.empty() || data::is_marker_channel(inputs.names[x])) {
      markers.push_back(x);
    } else {
      others.push_back(inputs.names[x]);
    }
  }
  inputs.channels.transform.apply(rows, markers);
  return others;
}

}  // namespace texelnet::io
