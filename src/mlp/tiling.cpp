#include "mlp/tiling.h"

#include <fmt/core.h>

#include "core/error.h"
#include "mlp/plane_layout.h"

namespace texelnet::mlp {
namespace {

/// Along one axis: the pixels that a tile answers for, and those that it reads.
struct Span {
  Index first, count, read_first, read_count;
};

/// Tiles start on multiples of the model's grain, so that their cells are those of the page.
std::vector<Span> cut(Index length, Index max_side, const ImageModel& model) {
  if (length <= max_side) return {{0, length, 0, length}};
  const Index grain = model.preprocessing().grain();
  const Index reach = round_up(Index{model.reach()}, grain);
  const Index longest = (max_side - 2 * reach) / grain * grain;
  if (longest <= 0) {
    throw Error(fmt::format("the model's window does not fit in a tile of {} pixels", max_side));
  }
  // The first and the last tile have one margin each.
  const Index step =
      round_up(divide_up(length - 2 * reach, divide_up(length - 2 * reach, longest)), grain);
  std::vector<Span> spans;
  for (Index first = 0, end = reach; first < length; first = end) {
    end = end + step + reach >= length ? length : end + step;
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
    engine.run_into(outputs.row_range(first, count));
    if (progress) progress(first + count, rows.rows());
  }
}

void run_page(PageEngine& engine, const ImageModel& model, GreyView page,
              const PageOutputs& outputs, const Progress& progress) {
  if (page.empty()) return;
  const std::vector<Span> across = cut(page.columns(), engine.max_side(), model);
  const std::vector<Span> down = cut(page.rows(), engine.max_side(), model);
  const bool whole = across.size() * down.size() == 1;
  engine.share_contrast(whole || model.is_plain() ? std::nullopt
                                                  : std::optional(page_contrast(page)));
  const Cells pictures{.level = model.preprocessing().picture_level()};
  Index done = 0;
  for (const Span& y : down) {
    for (const Span& x : across) {
      const Rect answered{x.first, y.first, x.count, y.count};
      engine.upload(page.block({x.read_first, y.read_first, x.read_count, y.read_count}));
      engine.run(!outputs.probability.empty());
      engine.download({x.first - x.read_first, y.first - y.read_first, x.count, y.count},
                      {outputs.mask.block(answered), outputs.probability.block(answered),
                       outputs.pictures.block(pictures.under(answered))});
      if (progress) progress(++done, std::ssize(across) * std::ssize(down));
    }
  }
}

}  // namespace texelnet::mlp
