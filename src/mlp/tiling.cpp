#include "mlp/tiling.h"

#include <fmt/core.h>

#include "core/error.h"

namespace texelnet::mlp {
namespace {

/// Along one axis: the pixels that a tile answers for, and those that it reads.
struct Span {
  Index first, count, read_first, read_count;
};

std::vector<Span> cut(Index length, Index max_side, Index reach) {
  if (length <= max_side) return {{0, length, 0, length}};
  if (max_side <= 2 * reach) {
    throw Error(fmt::format("the model's window does not fit in a tile of {} pixels", max_side));
  }
  const Index step = divide_up(length, divide_up(length, max_side - 2 * reach));
  std::vector<Span> spans;
  for (Index first = 0; first < length; first += step) {
    const Index end = std::min(first + step, length);
    const Index read_first = std::max<Index>(first - reach, 0);
    spans.push_back({first, end - first, read_first, std::min(end + reach, length) - read_first});
  }
  return spans;
}

}  // namespace

void run_rows(RowEngine& engine, MatrixView<const float> rows, MatrixView<float> outputs,
              const Progress& progress) {
  for (Index first = 0; first < rows.rows(); first += engine.max_rows()) {
    const Index count = std::min(engine.max_rows(), rows.rows() - first);
    engine.upload(rows.row_range(first, count));
    engine.run();
    engine.download(outputs.row_range(first, count));
    if (progress) progress(first + count, rows.rows());
  }
}

void run_page(PageEngine& engine, int reach, GreyView page, const PageOutputs& outputs,
              const Progress& progress) {
  if (page.empty()) return;
  const std::vector<Span> across = cut(page.columns(), engine.max_side(), reach);
  const std::vector<Span> down = cut(page.rows(), engine.max_side(), reach);
  Index done = 0;
  for (const Span& y : down) {
    for (const Span& x : across) {
      const Rect answered{x.first, y.first, x.count, y.count};
      engine.upload(page.block({x.read_first, y.read_first, x.read_count, y.read_count}));
      engine.run(!outputs.probability.empty());
      engine.download({x.first - x.read_first, y.first - y.read_first, x.count, y.count},
                      {outputs.mask.block(answered), outputs.probability.block(answered)});
      if (progress) progress(++done, std::ssize(across) * std::ssize(down));
    }
  }
}

}  // namespace texelnet::mlp
