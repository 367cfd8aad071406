#include "io/table/csv_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.h"
#include "core/strings.h"
#include "io/table/cell_numbers.h"
#include "io/table/first_row.h"

namespace texelnet::io {
namespace {

constexpr const char* no_rows = "the table has no rows";

/// What people type for no value is no name either, though it is refused as a value.
bool is_name_cell(std::string_view cell) {
  return is_word_cell(cell) && cell != "-" && cell != "." && cell != "None" && cell[0] != '#';
}

}  // namespace

CsvLayout::CsvLayout(const CsvCells& cells, TableFormat::Header header)
    : cells_(cells), width_(cells.commonest_width()), account_{cells.rows()} {
  if (width_ == 0) throw Error(no_rows);
  find_number_columns();
  const Index headings = header == TableFormat::Header::absent ? 0 : find_header();
  for (Index row = 0; row < cells.rows(); ++row) {
    if (row == header_) continue;
    if (is_comment(row)) {
      leave_out(row, "comment");
    } else if (row < headings) {
      leave_out(row, "title");
    } else {
      data_.push_back(row);
    }
  }
  if (!data_.empty()) settle_first_row(header);
  if (data_.empty()) throw Error(no_rows);
  for (const Index row : data_) require_width(row);
  require_row_names();
  leave_out_totals();
  if (has_header()) account_.leave_out("header");
  account_.used = std::ssize(data_);
  account_.require_balanced();
}

std::string_view CsvLayout::name(Index column) const {
  if (!has_header() || column + header_shift() < 0) return {};
  const std::string_view cell = cells_(header_, column + header_shift());
  return column == 0 && cell.starts_with("# ") ? cell.substr(2) : cell;  // as NumPy writes it
}

/// R puts no name above its row names, and between spaces NumPy's "#" is a cell.
Index CsvLayout::header_shift() const {
  if (cells_.separator() == ' ' && cells_(header_, 0) == "#" && cells_.width(header_) > width_)
    return 1;
  return cells_.width(header_) == width_ - 1 && !cells_(data_.front(), width_ - 1).empty() ? -1 : 0;
}

/// By the last rows, which are past any title.
void CsvLayout::find_number_columns() {
  const Index first = std::max<Index>(cells_.rows() - 100, 0);
  for (Index column = 0; column < width_; ++column) {
    Index balance = 0;
    bool any = false;
    for (Index row = first; row < cells_.rows(); ++row) {
      if (cells_.width(row) != width_ || (column == 0 && cells_.starts_as_comment(row))) continue;
      const bool numeric = is_number_cell(cells_(row, column));
      any |= numeric;
      if (any) balance += numeric ? 1 : -Index(is_word_cell(cells_(row, column)));
    }
    if (any && balance >= 0) number_columns_.push_back(column);
  }
  starts_with_numbers_ = !number_columns_.empty() && number_columns_[0] == 0;
}

Index CsvLayout::count(Index row, bool (*test)(std::string_view)) const {
  const auto end = std::ranges::lower_bound(number_columns_, cells_.width(row));
  return std::count_if(number_columns_.begin(), end, [&](Index x) { return test(cells_(row, x)); });
}

Index CsvLayout::filled(Index row) const {
  Index cells = 0;
  for (Index x = 0; x < cells_.width(row); ++x) cells += cells_(row, x).empty() ? 0 : 1;
  return cells;
}

/// In a first column of names, "#12" or "#ff0000" is a name like any other.
bool CsvLayout::is_comment(Index row) const {
  if (!cells_.starts_as_comment(row)) return false;
  const std::string_view first = cells_(row, 0);
  return starts_with_numbers_ || cells_.width(row) != width_ || first == "#" ||
         first.starts_with("# ") || count(row, is_number_cell) == 0;
}

/// Words stand where the data has numbers, or the row is short and has none.
bool CsvLayout::is_heading(Index row) const {
  const Index numbers = count(row, is_number_cell);
  const Index dashes = count(row, [](std::string_view cell) { return cell == "-"; });
  const bool has_no_units = dashes > 0 && dashes == filled(row);
  return count(row, is_name_cell) > numbers || has_no_units ||
         (numbers == 0 && cells_.width(row) < width_ && is_word_cell(cells_(row, 0)));
}

bool CsvLayout::is_wide_enough(Index row) const {
  if (cells_.width(row) < width_ - 1 || 2 * filled(row) < width_) return false;
  if (!is_comment(row)) return true;
  const bool has_own_mark = cells_.separator() == ' ' && cells_(row, 0) == "#";
  return cells_.width(row) == width_ + (has_own_mark ? 1 : 0) && count(row, is_number_cell) == 0;
}

/// The fullest row of words above the data is the header: titles and details of an export come
/// before it, and a row of units after. Returns the row after them all.
Index CsvLayout::find_header() {
  if (number_columns_.empty()) return cells_.rows() == 1 ? 1 : 0;
  const auto rank = [&](Index row) {
    return std::pair(std::min(filled(row), width_), !is_comment(row) || cells_(row, 0) == "#");
  };
  for (Index row = 0; row < cells_.rows(); ++row) {
    if (is_comment(row) || is_heading(row)) {
      if (is_wide_enough(row) && (!has_header() || rank(row) > rank(header_))) header_ = row;
      continue;
    }
    const bool is_detail = filled(row) <= 2 && filled(row) < width_;  // such as "Samples:,60"
    if (!is_detail || (has_header() && filled(header_) >= std::max<Index>(width_ - 1, 3))) break;
  }
  Index end = header_ + 1;
  while (end < cells_.rows() && (is_comment(end) || is_heading(end))) ++end;
  return end;
}

void CsvLayout::settle_first_row(TableFormat::Header header) {
  if (header == TableFormat::Header::absent) return;
  const Index first = data_.front();
  // A title that is nearly as wide as the table must not hide a header of numbers.
  if (has_header() && !is_comment(header_) && cells_.width(header_) >= width_ &&
      filled(header_) >= width_ - 1) {
    return;
  }
  const FirstRow verdict = header == TableFormat::Header::present && !has_header()
                               ? FirstRow::header
                               : judge_first_row(cells_, data_, number_columns_);
  if (verdict == FirstRow::data) return;
  if (header == TableFormat::Header::automatic) {
    if (verdict == FirstRow::unclear && has_header()) return;
    if (verdict == FirstRow::unclear) {
      throw Error(fmt::format(
          "line {} holds numbers, but is unlike the other rows; give --header if it names the "
          "columns, or --no-header if it is data",
          cells_.line(first)));
    }
    notes_.push_back(fmt::format(
        "line {} holds numbers, but is taken as the header; --no-header would make it data",
        cells_.line(first)));
  }
  if (has_header()) leave_out(header_, is_comment(header_) ? "comment" : "title");
  header_ = first;
  data_.erase(data_.begin());
}

/// A last row is one of totals if it says so, and its numbers are the sums of their columns.
void CsvLayout::leave_out_totals() {
  static const std::set<std::string> names{"total", "totals", "total:", "sum", "grand total"};
  const Index last = data_.back();
  if (data_.size() < 3 || !names.contains(lower_case(cells_(last, 0)))) return;
  const auto is_sum = [&](Index x, char mark) {
    const std::optional<double> total = parse_cell(cells_(last, x), mark);
    double sum = 0;
    for (const Index row : data_) sum += parse_cell(cells_(row, x), mark).value_or(0);
    return total && std::abs(sum - 2 * *total) <= 0.01 * std::abs(*total);
  };
  if (std::ranges::any_of(number_columns_,
                          [&](Index x) { return is_sum(x, '.') || is_sum(x, ','); })) {
    leave_out(last, "total");
    data_.pop_back();
  } else {
    notes_.push_back(
        fmt::format("the last row is named {}, but is taken as data", excerpt(cells_(last, 0))));
  }
}

/// Names the first few, unless they are comments that could not be taken for data.
void CsvLayout::leave_out(Index row, const char* kind) {
  constexpr std::size_t most_notes = 5;
  account_.leave_out(kind);
  if (notes_.size() >= most_notes || (is_comment(row) && count(row, is_number_cell) == 0)) return;
  notes_.push_back(fmt::format("line {}, which starts with {}, is left out as a {}",
                               cells_.line(row), excerpt(cells_(row, 0)), kind));
}

void CsvLayout::require_width(Index row) const {
  bool fits = cells_.width(row) >= width_;
  for (Index x = width_; x < cells_.width(row); ++x) fits &= cells_(row, x).empty();
  if (!fits) {
    throw Error(fmt::format("line {} has {} cells, where other rows have {}", cells_.line(row),
                            cells_.width(row), width_));
  }
}

/// A header that is a cell short stands above row names. Or the rows have a cell too many, because
/// a decimal comma was taken for a separator.
void CsvLayout::require_row_names() const {
  if (!has_header() || header_shift() >= 0 || cells_.separator() != ',') return;
  std::set<std::string_view> names;
  if (std::ranges::all_of(data_, [&](Index row) { return names.insert(cells_(row, 0)).second; }))
    return;
  throw Error(fmt::format(
      "line {} has {} names, but the rows have {} cells; if the commas are decimal marks, give "
      "--separator ';'",
      cells_.line(header_), width_ - 1, width_));
}

}  // namespace texelnet::io
