#include "io/table/csv_cells.h"

#include <csv.h>

#include <algorithm>
#include <map>
#include <memory>

#include "core/error.h"
#include "io/file/lines.h"

namespace texelnet::io {

CsvCells CsvCells::parse(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw Error("not UTF-8 text; save the table as CSV UTF-8, or as .npy");
  }
  text = without_bom(text);
  if (text.starts_with("sep=") && text.size() > 4) {
    const char separator = take_line(text)[4];
    return {text, separator, 2};
  }

  std::string_view rest = text;
  for (int i = 0; i < 100; ++i) take_line(rest);
  const std::string_view sample = text.substr(0, text.size() - rest.size());
  // Commas come late, because they may be decimal marks.
  for (const char separator : {'\t', ';', '|', ','}) {
    if (CsvCells(sample, separator, 1).commonest_width() > 1) return {text, separator, 1};
  }
  // A lone column of labels may hold spaces, so these separate only where numbers stand between.
  const CsvCells spaced(sample, ' ', 1);
  const bool has_digits = spaced.text_.find_first_of("0123456789") != std::string::npos;
  return {text, spaced.commonest_width() > 1 && has_digits ? ' ' : ',', 1};
}

CsvCells::CsvCells(std::string_view text, char separator, Index first_line)
    : separator_(separator), line_(first_line) {
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  const auto on_cell = [](void* cell, std::size_t size, void* self) {
    static_cast<CsvCells*>(self)->add_cell({static_cast<const char*>(cell), size});
  };
  const auto on_row = [](int /*ending*/, void* self) { static_cast<CsvCells*>(self)->end_row(); };
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (csv_parse(&parser, line.data(), line.size(), on_cell, on_row, this) != line.size()) {
      throw Error(csv_strerror(csv_error(&parser)));
    }
    if (!text.empty()) ++line_;
  }
  csv_fini(&parser, on_cell, on_row, this);
}

void CsvCells::add_cell(std::string_view cell) {
  if (separator_ == ' ' && cell.empty()) return;
  text_ += trim(cell);
  starts_.push_back(text_.size());
}

void CsvCells::end_row() {
  const Index first = first_cell(rows());
  if (starts_[first] == text_.size()) {
    if (std::ssize(starts_) > first + 2) separator_only_lines_.push_back(line_);
    starts_.resize(first + 1);
  } else {
    rows_.push_back({std::ssize(starts_) - 1, line_});
  }
}

Index CsvCells::commonest_width() const {
  std::map<Index, Index> counts;
  for (Index row = 0; row < rows(); ++row) {
    if (!(*this)(row, 0).starts_with('#')) ++counts[width(row)];
  }
  Index commonest = 0;
  Index most = 0;
  for (const auto& [cells, count] : counts) {
    if (count >= most) std::tie(commonest, most) = std::pair(cells, count);
  }
  return commonest;
}

std::string_view CsvCells::operator()(Index row, Index column) const {
  if (column >= width(row)) return {};
  const Index cell = first_cell(row) + column;
  return std::string_view(text_).substr(starts_[cell], starts_[cell + 1] - starts_[cell]);
}

}  // namespace texelnet::io
