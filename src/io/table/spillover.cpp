#include "io/table/spillover.h"

#include <fmt/core.h>

#include <cmath>

#include "core/strings.h"
#include "io/table/cell_numbers.h"
#include "io/table/table_file.h"

namespace texelnet::io {
namespace {

/// The keyword has the number of channels, their names, and then the matrix row by row.
data::Spillover own_spillover(const data::Table& table) {
  const std::vector<std::string_view> words = split(table.spillover, ",");
  const double count = words.empty() ? 0 : parse_double(words[0]).value_or(0);
  if (count < 1 || count != std::floor(count) ||
      1 + count + count * count != double(words.size())) {
    throw Error(fmt::format("{}; give one as a table, with --compensate FILE",
                            table.spillover.empty() ? "the file has no spillover matrix"
                                                    : "the file's spillover matrix is incomplete"));
  }
  const auto side = Index(count);
  data::Spillover spillover{{}, {side, side}};
  // Before FCS 3.1, some instruments gave the channels' numbers.
  for (Index x = 1; x <= side; ++x) {
    const bool is_number = !table.find(words[x]) && parse_double(words[x]);
    spillover.channels.emplace_back(is_number ? table.columns[table.column(words[x])].name
                                              : words[x]);
  }
  for (Index i = 0; i < side * side; ++i) {
    const std::optional<double> share = parse_double(words[1 + side + i]);
    if (!share) throw Error("the file's spillover matrix is damaged");
    spillover.shares.values()[i] = *share;
  }
  return spillover;
}

/// FlowJo writes "FITC-A :: CD3".
std::string channel_of(std::string_view name) {
  return std::string(trim(name.substr(0, name.find("::"))));
}

}  // namespace

data::Spillover read_spillover(const Path& path) {
  const data::Table table = read_table(path);
  const Index side = table.rows();
  const Index names = std::ssize(table.columns) - side;
  if (!table.has_header() || (names != 0 && names != 1)) {
    throw FileError(path, "a spillover matrix is square, and has the channels as its header");
  }
  const auto words = std::ranges::find(table.columns, true, &data::Table::Column::is_text);
  const Index named = words == table.columns.end() ? 0 : words - table.columns.begin();
  const auto column = [&](Index x) { return x < named ? x : x + names; };
  data::Spillover spillover{{}, {side, side}};
  std::vector<std::string> keys;
  std::vector<std::string> row_keys;
  for (Index i = 0; i < side; ++i) {
    spillover.channels.push_back(channel_of(table.columns[column(i)].name));
    keys.push_back(lower_case(spillover.channels.back()));
    if (names == 1) row_keys.push_back(lower_case(channel_of(table.text(i, named))));
  }
  // Rows that are named after the channels may come in any order.
  if (!std::ranges::is_permutation(keys, row_keys)) row_keys = keys;
  for (Index y = 0; y < side; ++y) {
    const Index row = std::ranges::find(row_keys, keys[y]) - row_keys.begin();
    const double own = table.number(row, column(y));
    if (std::abs(own - 1) > 1e-4 && std::abs(own - 100) > 1e-2) {
      throw table.bad_cell(row, column(y),
                           "is on the diagonal, where a spillover matrix has 1 or 100");
    }
    for (Index x = 0; x < side; ++x) {
      spillover.shares(y, x) = table.number(row, column(x)) / own;
      if (!std::isfinite(spillover.shares(y, x))) throw table.bad_cell(row, column(x));
    }
  }
  return spillover;
}

void compensate(data::Table& table, const data::ChannelSteps& steps) {
  if (!steps.compensates) return;
  with_file_context(table.source, [&] {
    (steps.spillover.channels.empty() ? own_spillover(table) : steps.spillover).compensate(table);
  });
}

}  // namespace texelnet::io
