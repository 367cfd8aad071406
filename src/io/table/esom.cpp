#include "io/table/esom.h"

#include <fmt/format.h>

#include "io/file/lines.h"
#include "io/table/csv.h"

namespace texelnet::io {
namespace {

using Words = std::vector<std::string_view>;

/// Keeps the key and the columns of type 1.
void apply_types(data::Table& table, const Words& types, const Words& names) {
  if (std::ssize(types) != table.file_width) {
    throw Error(fmt::format("line {} has {} cells, but the header has types for {}", table.lines[0],
                            table.file_width, types.size()));
  }
  std::vector<data::Table::Column> kept;
  std::vector<Index> places;
  for (Index x = 0; x < std::ssize(table.columns); ++x) {
    data::Table::Column column = table.columns[x];
    if (names.size() == types.size()) column.name = names[column.position];
    column.is_row_names = types[column.position] == "9";
    if (!column.is_row_names && types[column.position] != "1") continue;
    kept.push_back(column);
    places.push_back(x);
  }
  Matrix<float> values(table.rows(), std::ssize(kept));
  for (Index y = 0; y < values.rows(); ++y) {
    for (Index x = 0; x < values.columns(); ++x) values(y, x) = table.values(y, places[x]);
  }
  table.columns = std::move(kept);
  table.values = std::move(values);
}

std::string size_line(const som::Grid& grid) {
  return fmt::format("%{} {}\n", grid.height, grid.width);
}

}  // namespace

bool looks_like_esom(std::string_view text) {
  const std::string_view line = Lines(text).next();
  return line.size() > 1 && line[0] == '%' &&
         line.find_first_not_of("0123456789 \t", 1) == std::string_view::npos;
}

data::Table decode_esom(std::string_view text) {
  std::vector<Words> header;
  Lines lines(text);
  for (Lines ahead = lines; header.size() < 4; lines = ahead) {
    const std::string_view line = ahead.next();
    if (!line.starts_with('%')) break;
    // Names may hold spaces if tabs divide them.
    const bool names_with_tabs = header.size() == 3 && line.find('\t') != std::string_view::npos;
    header.push_back(names_with_tabs ? split(trim(line.substr(1)), "\t") : words(line.substr(1)));
  }
  std::string body = std::string(lines.number(), '\n').append(lines.rest());
  std::ranges::replace(body, '\t', ' ');
  data::Table table = decode_csv(body, {.separator = " ", .has_no_header = true});
  if (header.size() >= 3) apply_types(table, header[2], header.size() > 3 ? header[3] : Words());

  double promised = 1;
  for (const std::string_view word : header[0]) promised *= std::stod(std::string(word));
  if (double(table.rows()) < promised) {
    throw Error(fmt::format("the file is cut off: it has {} of {} rows", table.rows(), promised));
  }
  return table;
}

void write_wts(const Path& path, const som::Grid& grid, const Matrix<float>& units) {
  write_file(path, fmt::format("{}%{}\n{}", size_line(grid), units.columns(),
                               encode_csv(units, {}, {}, ' ')));
}

void write_umx(const Path& path, const som::Grid& grid, std::span<const float> u_matrix) {
  std::string text = size_line(grid);
  for (Index y = 0; y < grid.height; ++y) {
    text += fmt::format(" {}\n", fmt::join(u_matrix.subspan(y * grid.width, grid.width), " "));
  }
  write_file(path, text);
}

void write_bm(const Path& path, const som::Grid& grid, std::span<const som::Match> matches) {
  std::string text = fmt::format("{}%{}\n", size_line(grid), matches.size());
  for (Index row = 0; row < std::ssize(matches); ++row) {
    const int unit = matches[row].unit;
    text += fmt::format("{} {} {}\n", row, unit < 0 ? -1 : unit / grid.width,
                        unit < 0 ? -1 : unit % grid.width);
  }
  write_file(path, text);
}

}  // namespace texelnet::io
