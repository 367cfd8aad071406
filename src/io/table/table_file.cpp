#include "io/table/table_file.h"

#include "io/file/lines.h"
#include "io/table/csv.h"
#include "io/table/esom.h"
#include "io/table/fcs.h"
#include "io/table/idx.h"
#include "io/table/npy.h"

namespace texelnet::io {
namespace {

bool looks_like_arff(std::string_view text) {
  Lines lines(text);
  std::string_view line = lines.next();
  while (line.starts_with('%')) line = lines.next();
  return lower_case(line.substr(0, 9)) == "@relation";
}

}  // namespace

data::Table read_table(const Path& path, const TableFormat& format) {
  return decode_table(path, read_unzipped(path), format);
}

data::Table decode_table(const Path& source, std::string bytes, const TableFormat& format) {
  return with_file_context(source, [&] {
    data::Table table;
    if (extension(source) == ".npy" || looks_like_npy(bytes)) {
      table = decode_npy(std::move(bytes));
    } else if (looks_like_idx(bytes)) {
      const ArrayLayout layout = idx_layout(bytes);
      table = decode_array(layout, std::move(bytes));
    } else if (looks_like_fcs(bytes)) {
      const FcsFile file = FcsFile::in_memory(bytes);
      if (file.cells() == 0) throw Error("the file has no cells");
      table = file.read(0, file.cells());
    } else if (looks_like_arff(bytes)) {
      throw Error("the file is Weka's ARFF, which is not read; save it as CSV");
    } else {
      table = looks_like_esom(bytes) ? decode_esom(bytes) : decode_csv(bytes, format);
    }
    table.source = source;
    return table;
  });
}

void require_table_extension(const Path& path) {
  if (const std::string ending = extension(path);
      ending != ".csv" && ending != ".tsv" && ending != ".npy") {
    throw UsageError(path.string() + ": the name must end in .csv, .tsv or .npy");
  }
}

void write_table(const Path& path, const Matrix<float>& values,
                 const std::vector<std::string>& header,
                 const std::vector<std::string_view>& labels) {
  require_table_extension(path);
  const std::string ending = extension(path);
  write_file(path, ending == ".npy"
                       ? encode_npy(values)
                       : encode_csv(values, header, labels, ending == ".tsv" ? '\t' : ','));
}

}  // namespace texelnet::io
