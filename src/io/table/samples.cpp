#include "io/table/samples.h"

#include <fmt/core.h>

#include <cmath>

#include "core/strings.h"
#include "data/columns.h"
#include "io/file/lines.h"
#include "io/table/arrays.h"
#include "io/table/labels.h"
#include "io/table/libsvm.h"

namespace texelnet::io {
namespace {

/// What a model takes; `columns` is 0 in training.
struct Wanted {
  data::Inputs inputs;
  Index columns = 0;
};

data::ColumnRoles find_roles(const data::Table& table, const SampleOptions& options,
                             const Wanted& wanted) {
  const bool wants_label = options.labels_file.empty();
  if (!table.has_header() || wanted.inputs.names.empty()) {
    return select_columns(table, options.columns, wants_label);
  }
  return select_other_columns(table, options.columns, wants_label,
                              model_columns(table, wanted.inputs.names));
}

void check_numbers(const data::Table& table, std::span<const Index> columns,
                   const SampleOptions& options) {
  bool any = options.share.count > 1;  // Others may have some.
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
Matrix<float> take_numbers(data::Table& table, std::span<const Index> columns, const Wanted& wanted,
                           bool complete) {
  const Index count = std::ssize(columns);
  const bool by_position = !complete && count < wanted.columns &&
                           wanted.columns == table.file_width && count == std::ssize(table.columns);
  if (wanted.columns > 0 && count != wanted.columns && !by_position) {
    throw FileError(table.source,
                    fmt::format("has {} columns of numbers, but the model takes {}{}", count,
                                wanted.columns, count > wanted.columns ? "; see --ignore" : ""));
  }
  if (!by_position && count == table.values.columns() && std::ranges::is_sorted(columns)) {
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

Samples from_table(data::Table table, const SampleOptions& options, const Wanted& wanted) {
  const data::ColumnRoles roles = find_roles(table, options, wanted);
  Samples samples{.picture_width = table.picture_width,
                  .gaps = table.gaps,
                  .notes = table.notes,
                  .account = table.account};
  samples.notes.insert(samples.notes.end(), roles.notes.begin(), roles.notes.end());
  check_numbers(table, roles.numbers, options);
  samples.inputs.names = table.names(roles.numbers);
  if (roles.label && options.labels_file.empty()) {
    samples.labels = labels_of(table, *roles.label, 0, options.complete);
  }
  for (Index row = 0; row < table.rows() && roles.id; ++row) {
    samples.ids.push_back(table.text(row, *roles.id));
  }
  if (std::ssize(roles.numbers) != table.values.columns()) samples.picture_width = 0;
  samples.rows = take_numbers(table, roles.numbers, wanted, options.complete);
  return samples;
}

Samples from_libsvm(std::string_view text, const SampleOptions& options, const Wanted& wanted) {
  if (options.columns != data::ColumnChoice()) {
    throw Error("columns cannot be picked from a libsvm file");
  }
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

std::vector<std::string> read_labels(const Path& data, const Samples& samples, Index rows,
                                     const SampleOptions& options) {
  const data::Table table = read_table(options.labels_file);
  const std::vector<Index> columns = table.columns_except({});
  if (columns.empty() || columns.size() > 2) {
    throw FileError(table.source, fmt::format("has {} columns; labels are one column, after an "
                                              "optional id",
                                              columns.size()));
  }
  const Index rows_and_gaps = rows + std::ssize(samples.gaps);
  const bool covers_gaps = table.rows() == rows_and_gaps && !samples.gaps.empty();
  std::vector<std::string> labels =
      labels_of(table, columns.back(),
                first_label_row(table, data, covers_gaps ? rows_and_gaps : rows), options.complete);
  if (!covers_gaps) return labels;
  const std::vector<int> real = with_gaps(std::vector<int>(rows, 1), samples.gaps);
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

/// Text is read whole on every rank: what a column is for follows from all of its cells.
Samples read_rows(const Path& path, const SampleOptions& options, const Wanted& wanted,
                  Index& all_rows) {
  if (options.share.count > 1 && options.columns.label.empty() && options.columns.id.empty()) {
    if (std::optional<data::Table> table = read_array_share(path, options.share, all_rows)) {
      table->account = {all_rows, all_rows};
      return from_table(*std::move(table), options, wanted);
    }
  }
  std::string bytes = read_unzipped(path);
  Samples samples =
      looks_like_libsvm(bytes)
          ? from_libsvm(bytes, options, wanted)
          : from_table(decode_table(path, std::move(bytes), options.format), options, wanted);
  all_rows = data::Rows(samples.rows).rows();
  if (options.share.count > 1) samples.rows = share_of(samples.rows, options.share);
  return samples;
}

}  // namespace

Samples read_samples(const Path& path, const SampleOptions& options) {
  return read_samples(path, options, {}, 0);
}

Samples read_samples(const Path& path, const SampleOptions& options, const data::Inputs& inputs,
                     Index columns) {
  Index rows = 0;
  Samples samples = with_file_context(path, [&] {
    return read_rows(path, options, {inputs, columns}, rows);
  });
  samples.account.require_used(rows);
  if (!options.labels_file.empty()) samples.labels = read_labels(path, samples, rows, options);
  return samples;
}

}  // namespace texelnet::io
