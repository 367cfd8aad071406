#include "io/table/first_row.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "io/table/cell_numbers.h"

namespace texelnet::io {
namespace {

using Series = std::vector<double>;

double cell_value(std::string_view cell) {
  const std::optional<double> value = parse_cell(cell, '.');
  return value ? *value : parse_cell(cell, ',').value_or(NAN);
}

bool is_typed_whole(std::string_view cell) {
  return cell.find_first_not_of("-0123456789") == std::string_view::npos;
}

bool is_monotonic(const Series& series) {
  const auto always = [&](auto order) {
    return std::ranges::adjacent_find(series, std::not_fn(order)) == series.end();
  };
  return always(std::less()) || always(std::greater());
}

bool is_evenly_spaced(const Series& series) {
  if (series.size() < 3 || !is_monotonic(series)) return false;
  const double step = series[1] - series[0];
  const auto is_uneven = [&](double a, double b) { return std::abs((b - a) / step - 1) > 0.02; };
  return std::ranges::adjacent_find(series, is_uneven) == series.end();
}

/// The numbers of a table's first row, beside those of a sample of the other rows.
class FirstRowEvidence {
 public:
  FirstRowEvidence(const CsvCells& cells, std::span<const Index> rows,
                   std::span<const Index> number_columns)
      : cells_(cells), first_(rows[0]) {
    for (const Index x : number_columns) {
      if (std::isfinite(cell_value(cells(first_, x)))) columns_.push_back(x);
    }
    constexpr std::size_t most_rows = 200;
    const std::size_t count = std::min(rows.size() - 1, most_rows);
    // The second row is always among them, since a series may start far from where it ends.
    for (std::size_t i = 0; i < count; ++i)
      others_.push_back(rows[1 + i * (rows.size() - 1) / count]);
    names_ = series(first_);
  }

  const Series& names() const { return names_; }

  bool is_whole() const {
    return std::ranges::all_of(columns_,
                               [&](Index x) { return is_typed_whole(cells_(first_, x)); });
  }

  /// In at least three columns of four.
  bool lies_far_outside() const {
    const double spans = others_.size() >= 5 ? 2 : 20;
    const auto is_far = [&](Index x) {
      double low = INFINITY;
      double high = -INFINITY;
      for (const Index row : others_) {
        const double value = cell_value(cells_(row, x));
        low = std::fmin(low, value);
        high = std::fmax(high, value);
      }
      const double first = cell_value(cells_(first_, x));
      return low < high && std::max(first - high, low - first) > spans * (high - low);
    };
    return 4 * std::ranges::count_if(columns_, is_far) >= 3 * std::ssize(columns_);
  }

  /// Whole numbers, above cells that nearly all have decimals.
  bool is_typed_otherwise() const {
    Index balance = 0;
    for (const Index row : others_) {
      for (const Index x : columns_) {
        if (is_number_cell(cells_(row, x))) balance += is_typed_whole(cells_(row, x)) ? -4 : 1;
      }
    }
    return is_whole() && others_.size() >= 2 && balance > 0;
  }

  /// A long row in an order that no other row has.
  bool alone_is_ordered() const {
    const auto alone = [&](bool (*has_order)(const Series&)) {
      return has_order(names_) &&
             std::ranges::none_of(others_, [&](Index row) { return has_order(series(row)); });
    };
    return names_.size() >= 8 && others_.size() >= 3 &&
           (alone(is_evenly_spaced) || alone(is_monotonic));
  }

  /// A word that never comes again below it, as a column's name would not.
  bool has_own_word() const {
    for (Index x = 0; x < cells_.width(first_); ++x) {
      const auto repeats = [&](Index row) { return cells_(row, x) == cells_(first_, x); };
      if (is_word_cell(cells_(first_, x)) && std::ranges::none_of(others_, repeats)) return true;
    }
    return false;
  }

  /// The same, above numbers or above a few labels that do repeat.
  bool has_word_out_of_place() const {
    for (Index x = 0; x < cells_.width(first_); ++x) {
      if (!is_word_cell(cells_(first_, x))) continue;
      std::set<std::string_view> words;
      for (const Index row : others_) {
        if (is_word_cell(cells_(row, x))) words.insert(cells_(row, x));
      }
      if (!words.contains(cells_(first_, x)) && 5 * words.size() <= others_.size()) return true;
    }
    return false;
  }

 private:
  Series series(Index row) const {
    Series values;
    for (const Index x : columns_) values.push_back(cell_value(cells_(row, x)));
    return values;
  }

  const CsvCells& cells_;
  Index first_;
  std::vector<Index> columns_, others_;
  Series names_;
};

}  // namespace

FirstRow judge_first_row(const CsvCells& cells, std::span<const Index> rows,
                         std::span<const Index> number_columns) {
  const FirstRowEvidence row(cells, rows, number_columns);
  const Series& names = row.names();
  const std::size_t count = names.size();
  if (count == 0 || std::set(names.begin(), names.end()).size() < count) return FirstRow::data;

  const bool is_whole = row.is_whole();
  const bool is_even = is_evenly_spaced(names);
  const bool is_ordered = count >= 2 && is_monotonic(names);
  const bool is_count = is_whole && count >= 2 && names[0] == 0 && names[1] == 1 &&
                        names.back() == double(count - 1) && is_ordered;
  const bool is_years =
      is_whole && std::ranges::all_of(names, [](double x) { return x >= 1700 && x <= 2200; });
  if (!is_whole && !is_ordered) return FirstRow::data;

  // pandas leaves the cell above its row names empty.
  const bool has_empty_corner = cells(rows[0], 0).empty() &&
                                std::ssize(names) == cells.width(rows[0]) - 1 && rows.size() > 1 &&
                                !cells(rows[1], 0).empty();
  const bool is_far = row.lies_far_outside();
  const bool is_retyped = row.is_typed_otherwise();
  const bool is_unlike = is_far || (is_retyped && count >= 3) || row.alone_is_ordered();
  const bool is_series = count == 1 && is_whole && names[0] == 0;
  if ((is_count || is_series) && has_empty_corner) return FirstRow::header;
  if (is_count && (is_unlike || row.has_word_out_of_place())) return FirstRow::header;
  if ((is_years || is_even) && is_unlike && (has_empty_corner || row.has_own_word()))
    return FirstRow::header;
  const bool may_be_names = is_years || is_even || (is_ordered && count >= 4) ||
                            (is_far && (is_retyped || (is_ordered && is_whole)) && count >= 2);
  const bool is_doubtful = (may_be_names && is_unlike) || (is_count && is_retyped) ||
                           (is_years && is_ordered && row.has_word_out_of_place());
  return is_doubtful ? FirstRow::unclear : FirstRow::data;
}

}  // namespace texelnet::io
