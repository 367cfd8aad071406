#include "io/table/csv_cells.h"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <tuple>

#include "core/error.h"
#include "io/file/lines.h"
#include "io/table/cell_numbers.h"

namespace texelnet::io {
namespace {

/// The first lines, with every separator between a line's pairs of quotes made a letter.
std::string separator_sample(std::string_view text) {
  constexpr std::size_t most_lines = 100;
  constexpr std::size_t enough_lines = 5;
  constexpr std::size_t enough_bytes = 1U << 16U;
  std::string sample;
  for (std::size_t i = 0; i < (sample.size() < enough_bytes ? most_lines : enough_lines); ++i) {
    std::size_t at = sample.size();
    sample += take_line(text);
    for (std::size_t end = 0; (at = sample.find('"', at)) != std::string::npos &&
                              (end = sample.find('"', at + 1)) != std::string::npos;
         at = end + 1) {
      const auto is_separator = [](char c) { return c == '\t' || c == ';' || c == '|'; };
      std::replace_if(&sample[at], &sample[end], is_separator, 'x');
    }
  }
  return sample;
}

/// How well a separator cuts a sample.
struct SeparatorFit {
  explicit SeparatorFit(const CsvCells& cells) : width(cells.commonest_width()) {
    for (Index row = 0; row < cells.rows() && width > 1; ++row) {
      if (cells.width(row) != width) continue;
      ++rows;
      for (Index x = 0; x < width; ++x) ++(is_number_cell(cells(row, x)) ? numbers : others);
    }
  }

  Index width;
  Index rows = 0, numbers = 0, others = 0;  ///< of that width, and the cells in them
};

}  // namespace

CsvCells CsvCells::parse(std::string_view text, char separator) {
  require_text(text);
  text = without_bom(text);
  Index first_line = 1;
  if (const std::size_t at = text.starts_with('"') ? 1 : 0;
      text.substr(at).starts_with("sep=") && text.size() > at + 5) {
    if (separator == 0) separator = text[at + 4];
    take_line(text);
    ++first_line;
  }
  CsvCells cells(text, separator != 0 ? separator : find_separator(text), first_line);
  cells.require_closed_quotes();
  return cells;
}

char CsvCells::find_separator(std::string_view text) {
  const std::string sample = separator_sample(text);
  // Commas come late, because they may be decimal marks. But a separator that fits as many rows,
  // and finds more numbers, shows that an earlier one only stood in a column of text.
  char best = ',';
  SeparatorFit best_fit(CsvCells("", best, 1));
  for (const char separator : {'\t', ';', '|', ','}) {
    const SeparatorFit fit(CsvCells(sample, separator, 1));
    if (fit.width > 1 &&
        (best_fit.width <= 1 || (fit.rows >= best_fit.rows && fit.numbers > best_fit.numbers))) {
      std::tie(best, best_fit) = std::pair(separator, fit);
    }
  }
  // A lone column of labels may hold spaces, so these separate only where numbers stand between.
  const SeparatorFit spaced(CsvCells(sample, ' ', 1));
  if (best != ',' || spaced.numbers == 0) return best;
  // Commas cut "1,5 2,5" into a number, a word and a number.
  const bool has_decimal_commas = spaced.rows >= best_fit.rows && spaced.others < best_fit.others &&
                                  spaced.numbers >= best_fit.numbers &&
                                  spaced.others <= spaced.width;
  return best_fit.width <= 1 || has_decimal_commas ? ' ' : ',';
}

CsvCells::CsvCells(std::string_view text, char separator, Index first_line)
    : separator_(separator), line_(first_line) {
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_blk_size(&parser, std::max<std::size_t>(text.size() / 64, 128));
  const auto on_cell = [](void* cell, std::size_t size, void* self) {
    static_cast<CsvCells*>(self)->add_cell({static_cast<const char*>(cell), size});
  };
  const auto on_row = [](int /*ending*/, void* self) { static_cast<CsvCells*>(self)->end_row(); };
  const auto feed = [&](std::string_view part) {
    if (csv_parse(&parser, part.data(), part.size(), on_cell, on_row, this) != part.size())
      throw std::bad_alloc();
  };
  text_.reserve(text.size());
  for (Index number = first_line; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (!is_in_row_) line_ = number;
    is_in_row_ = is_in_row_ || !trim(line).empty();
    feed(line);
    if (text.empty()) feed("\n");
    if (is_in_row_ && line_ == number) rows_of_many_lines_.push_back(rows());
  }
}

/// A quote that is left open runs to the end of the file, or to the next quote, and takes the rows
/// between into one cell.
void CsvCells::require_closed_quotes() const {
  const auto unclosed = [](Index line) {
    return Error(fmt::format("line {} opens a quote that it does not close", line));
  };
  const Index separators = rows_of_many_lines_.empty() ? 0 : commonest_width() - 1;
  for (const Index row : rows_of_many_lines_) {
    if (row == rows()) break;
    for (Index x = 0; x < width(row); ++x) {
      std::string_view rest = (*this)(row, x);
      const Index held = std::ranges::count(rest, separator_);
      take_line(rest);
      if (rest.empty()) continue;
      const std::vector<std::string_view> pieces = split(rest, std::string{separator_, '\n'});
      const Index lines = std::ranges::count(rest, '\n') + 1;
      const Index numbers = std::ranges::count_if(pieces, is_number_cell);
      if (held >= lines * separators && numbers >= 2 && 3 * numbers >= std::ssize(pieces))
        throw unclosed(line(row));
    }
  }
  if (is_in_row_) throw unclosed(line_);
}

void CsvCells::add_cell(std::string_view cell) {
  if (separator_ == ' ' && cell.empty()) return;
  cell = trim_unicode(cell);
  // Our own outputs, and spreadsheets', guard what looks like a formula with an apostrophe.
  if (cell.starts_with('\'') && cell.find_first_of("=+-@", 1) == 1 && !cell.ends_with('\''))
    cell.remove_prefix(1);
  text_ += cell;
  starts_.push_back(text_.size());
}

void CsvCells::end_row() {
  is_in_row_ = false;
  const Index first = first_cell(rows());
  if (starts_[first] == text_.size()) {
    if (std::ssize(starts_) > first + 2) separator_only_lines_.push_back(line_);
    starts_.resize(first + 1);
  } else {
    rows_.push_back({std::ssize(starts_) - 1, line_});
  }
}

bool CsvCells::starts_as_comment(Index row) const {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"};
  const std::string_view first = (*this)(row, 0);
  return first.starts_with('#') && std::ranges::count(errors, first) == 0;
}

Index CsvCells::commonest_width() const {
  std::array<std::map<Index, Index>, 2> counts;  // of other rows, and of comments
  for (Index row = 0; row < rows(); ++row) ++counts[starts_as_comment(row) ? 1 : 0][width(row)];
  Index commonest = 0;
  Index most = 0;
  for (const auto& [cells, count] : counts[counts[0].empty() ? 1 : 0]) {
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
