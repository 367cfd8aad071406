#include <Eigen/LU>
#include <set>

#include "core/strings.h"
#include "data/cytometry.h"

namespace texelnet::data {

bool is_marker_channel(std::string_view name) {
  static const std::set<std::string, std::less<>> first_words{"event", "fs",  "fsc", "hdr",
                                                              "ss",    "ssc", "time"};
  static const std::set<std::string> whole{"cell_length", "center", "offset", "residual", "width"};
  const std::string lower = lower_case(name);
  return !whole.contains(lower) &&
         !first_words.contains(lower.substr(0, lower.find_first_of(" -_.0123456789")));
}

void Spillover::compensate(Table& table) const {
  using Cells = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  std::vector<Index> columns;
  for (const std::string& channel : channels) {
    const std::optional<Index> column = table.find(channel);
    if (!column) throw Error("the spillover matrix needs a channel " + excerpt(channel));
    if (std::ranges::count(columns, *column) > 0)
      throw Error("the spillover matrix names a channel twice: " + excerpt(channel));
    columns.push_back(*column);
  }
  const Index count = std::ssize(columns);
  const Eigen::PartialPivLU<Cells> factors(Cells::Map(shares.values().data(), count, count));
  const Cells inverse = factors.inverse();
  if (!(inverse.cwiseAbs().sum() < 1e9)) throw Error("the spillover matrix has no inverse");

  constexpr Index block_rows = 256;
  Cells seen;
  Cells dyes;
  for (Index first = 0; first < table.rows(); first += block_rows) {
    seen = Cells::NullaryExpr(std::min(block_rows, table.rows() - first), count,
                              [&](Index y, Index x) {
                                const float value = table.values(first + y, columns[x]);
                                if (!std::isfinite(value))
                                  throw table.bad_cell(first + y, columns[x]);
                                return double(value);
                              });
    dyes.noalias() = seen * inverse;
    for (Index y = 0; y < dyes.rows(); ++y) {
      for (Index x = 0; x < count; ++x) table.values(first + y, columns[x]) = float(dyes(y, x));
    }
  }
}

}  // namespace texelnet::data
