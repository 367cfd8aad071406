#include "io/table/libsvm.h"

#include <fmt/core.h>

#include <charconv>

#include "data/columns.h"
#include "io/file/lines.h"
#include "io/table/csv.h"

namespace texelnet::io {
namespace {

using Pair = std::pair<std::int32_t, float>;

bool has_colon(std::string_view word) { return word.find(':') != std::string_view::npos; }

std::optional<Pair> parse_pair(std::string_view word) {
  std::int32_t index = -1;
  const char* colon = std::from_chars(word.data(), word.data() + word.size(), index).ptr;
  word.remove_prefix(colon - word.data());
  if (index < 0 || !word.starts_with(':')) return {};
  const std::optional<float> value = parse_number(word.substr(1));
  if (!value) return {};
  return Pair(index, *value);
}

void add_row(std::string_view line, Index number, Libsvm& file) {
  const std::vector<std::string_view> cells = words(line);
  std::string& label = file.labels.emplace_back(has_colon(cells[0]) ? "" : cells[0]);
  if (const std::optional<double> value = parse_double(label))
    label = data::numeric_label(label, *value);
  std::vector<Pair> pairs;
  for (std::size_t i = label.empty() ? 0 : 1; i < cells.size(); ++i) {
    if (cells[i].starts_with("qid:")) continue;
    const std::optional<Pair> pair = parse_pair(cells[i]);
    if (!pair || !(std::abs(pair->second) <= data::max_magnitude)) {
      throw Error(fmt::format("line {}, column {}: {} is no index with a finite value up to {:.0e}",
                              number, i + 1, excerpt(cells[i]), data::max_magnitude));
    }
    pairs.push_back(*pair);
  }
  std::ranges::sort(pairs);
  if (const auto twice = std::ranges::adjacent_find(pairs, {}, &Pair::first);
      twice != pairs.end()) {
    throw Error(fmt::format("line {} has index {} twice", number, twice->first));
  }
  for (const auto& [index, value] : pairs) {
    file.rows.indices.push_back(index);
    file.rows.values.push_back(value);
    file.rows.width = std::max(file.rows.width, Index{index} + 1);
    file.from_zero |= index == 0;
  }
  file.rows.starts.push_back(std::ssize(file.rows.values));
}

}  // namespace

bool looks_like_libsvm(std::string_view text) {
  Lines lines(text.substr(0, 1U << 16U));
  for (int i = 0; i < 100; ++i) {
    const std::vector<std::string_view> cells = words(lines.next());
    if (cells.empty()) break;
    if (cells.size() == 1 && !has_colon(cells[0])) continue;  // a label before a row of zeros
    const std::string_view second = cells[std::min<std::size_t>(1, cells.size() - 1)];
    const std::string_view third = cells[std::min<std::size_t>(2, cells.size() - 1)];
    return (parse_pair(second) || second.starts_with("qid:")) && has_colon(third);
  }
  return false;
}

Libsvm decode_libsvm(std::string_view text, bool from_zero) {
  Libsvm file{.from_zero = from_zero};
  Lines lines(text);
  for (std::string_view line; !(line = lines.next()).empty();) add_row(line, lines.number(), file);
  if (!file.from_zero) {
    for (std::int32_t& index : file.rows.indices) --index;
    --file.rows.width;
  }
  if (std::ranges::all_of(file.labels, &std::string::empty)) file.labels.clear();
  return file;
}

}  // namespace texelnet::io
