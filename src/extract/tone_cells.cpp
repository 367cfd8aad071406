#include "extract/tone_cells.h"

namespace texelnet::extract {
namespace {

using Tone = std::uint8_t;

constexpr auto darker_tone = [](Tone a, Tone b) { return a < b ? a : b; };
constexpr auto lighter_tone = [](Tone a, Tone b) { return a < b ? b : a; };

template <class Pick>
void pick_each(Tone* values, const Tone* others, Index count, Pick pick) {
  for (Index i = 0; i < count; ++i) values[i] = pick(values[i], others[i]);
}

/// The extremes of each column of bytes, over `Rows` rows that are spread over a line of cells.
template <Index Rows>
void fold_rows(GreyView bytes, Index top, Tone* __restrict lows, Tone* __restrict highs) {
  std::array<const Tone*, Rows> rows{};
  for (Index i = 0; i < Rows; ++i) rows[i] = &bytes.clamped(top + i * tone_cell / Rows, 0);
  for (Index x = 0; x < bytes.columns(); ++x) {
    Tone low = rows[0][x];
    Tone high = low;
    for (Index i = 1; i < Rows; ++i) {
      low = darker_tone(low, rows[i][x]);
      high = lighter_tone(high, rows[i][x]);
    }
    lows[x] = low;
    highs[x] = high;
  }
}

/// For each byte, the extreme of its channel over a cell's width from there on.
template <Index Channels, class Pick>
void fold_columns(const Tone* line, Index width, Tone* __restrict folded, Pick pick) {
  for (Index x = 0; x < width; ++x) {
    Tone extreme = line[x];
    for (Index i = 1; i < tone_cell; ++i) extreme = pick(extreme, line[x + i * Channels]);
    folded[x] = extreme;
  }
}

/// Calls `store(y, x, lows, highs)` for each cell, with pointers to its channels' extremes.
template <Index Channels, Index Rows, class Store>
void for_each_cell(GreyView bytes, Store store) {
  const Index width = bytes.columns();
  GreyImage lines(4, width + tone_cell * Channels);
  Tone* lows = &lines(2, 0);
  Tone* highs = &lines(3, 0);
  for (Index top = 0; top < bytes.rows(); top += tone_cell) {
    fold_rows<Rows>(bytes, top, &lines(0, 0), &lines(1, 0));
    for (Index x = width; x < lines.columns(); ++x) {
      for (const Index line : {0, 1}) lines(line, x) = lines(line, x - Channels);
    }
    fold_columns<Channels>(&lines(0, 0), width, lows, darker_tone);
    fold_columns<Channels>(&lines(1, 0), width, highs, lighter_tone);
    for (Index x = 0, at = 0; at < width; ++x, at += tone_cell * Channels)
      store(top / tone_cell, x, lows + at, highs + at);
  }
}

/// Each round picks among three windows of the last, so the reach nearly triples.
template <class Pick>
GreyImage pick_around(GreyImage cells, Index radius, Pick pick) {
  const Index width = cells.columns();
  GreyImage tall;
  for (Index reach = 0; reach < radius;) {
    const Index step = std::min(2 * reach + 1, radius - reach);
    reach += step;
    tall = cells;
    for (Index y = 0; y < cells.rows(); ++y) {
      for (const Index other : {y - step, y + step})
        pick_each(&tall(y, 0), &cells.view().clamped(other, 0), width, pick);
    }
    cells = tall;
    const Index shift = std::min(step, width);
    for (Index y = 0; y < cells.rows(); ++y) {
      Tone* row = &cells(y, 0);
      pick_each(row, &tall(y, 0) + shift, width - shift, pick);
      pick_each(row + shift, &tall(y, 0), width - shift, pick);
      for (Index x = 0; x < shift; ++x) {
        row[x] = pick(row[x], tall(y, 0));
        row[width - 1 - x] = pick(row[width - 1 - x], tall(y, width - 1));
      }
    }
  }
  return cells;
}

template <class Pixel>
Matrix<Pixel> means_of_squares(const Matrix<Pixel>& image) {
  constexpr Index side = 4, channels = sizeof(Pixel);
  const Index width = image.columns() * channels;
  Matrix<Pixel> means(divide_up(image.rows(), side), divide_up(image.columns(), side));
  std::vector<std::uint16_t> sums(means.columns() * side * channels);
  for (Index y = 0; y < means.rows(); ++y) {
    std::array<const Tone*, side> rows{};
    for (Index i = 0; i < side; ++i)
      rows[i] = reinterpret_cast<const Tone*>(&image.view().clamped(side * y + i, 0));
    std::uint16_t* __restrict sum = sums.data();
    for (Index x = 0; x < width; ++x) sum[x] = rows[0][x] + rows[1][x] + rows[2][x] + rows[3][x];
    for (Index x = width; x < std::ssize(sums); ++x) sum[x] = sum[x - channels];
    auto* mean = reinterpret_cast<Tone*>(&means(y, 0));
    for (Index x = means.columns(); x > 0; --x, sum += side * channels) {
      for (Index c = 0; c < channels; ++c) {
        *mean++ = Tone(
            (sum[c] + sum[c + channels] + sum[c + 2 * channels] + sum[c + 3 * channels] + 8) / 16);
      }
    }
  }
  return means;
}

}  // namespace

Rect pixels_of(const Rect& cells, GreyView page) {
  const Index left = std::max<Index>(cells.x, 0) * tone_cell;
  const Index top = std::max<Index>(cells.y, 0) * tone_cell;
  return {left, top, std::min((cells.x + cells.width) * tone_cell, page.columns()) - left,
          std::min((cells.y + cells.height) * tone_cell, page.rows()) - top};
}

GreyImage quarter_size(const GreyImage& image) { return means_of_squares(image); }
ColourImage quarter_size(const ColourImage& image) { return means_of_squares(image); }

CellRanges cell_ranges(GreyView image) {
  const GreyImage blank(divide_up(image.rows(), tone_cell), divide_up(image.columns(), tone_cell));
  CellRanges cells{blank, blank};
  const MatrixView<Tone> low = cells.low;
  const MatrixView<Tone> high = cells.high;
  for_each_cell<1, tone_cell>(image, [=](Index y, Index x, const Tone* lows, const Tone* highs) {
    low(y, x) = *lows;
    high(y, x) = *highs;
  });
  return cells;
}

GreyImage colour_ranges(const ColourImage& image) {
  GreyImage cells(divide_up(image.rows(), tone_cell), divide_up(image.columns(), tone_cell));
  const GreyView bytes(reinterpret_cast<const Tone*>(image.values().data()), image.rows(),
                       3 * image.columns(), 3 * image.columns());
  // Every letter has upright or slanted strokes, so two rows of a cell are enough.
  for_each_cell<3, 2>(
      bytes, [ranges = cells.view()](Index y, Index x, const Tone* lows, const Tone* highs) {
        ranges(y, x) = Tone(std::max({highs[0] - lows[0], highs[1] - lows[1], highs[2] - lows[2]}));
      });
  return cells;
}

GreyImage lightest_around(GreyImage cells, Index radius) {
  return pick_around(std::move(cells), radius, lighter_tone);
}

GreyImage darkest_around(GreyImage cells, Index radius) {
  return pick_around(std::move(cells), radius, darker_tone);
}

GreyImage mean_around(const GreyImage& cells, Index radius) {
  // The sums may wrap round, since only their differences are used.
  Matrix<unsigned> sums(cells.rows() + 1, cells.columns() + 1);
  for (Index y = 0; y < cells.rows(); ++y) {
    unsigned row = 0;
    for (Index x = 0; x < cells.columns(); ++x)
      sums(y + 1, x + 1) = sums(y, x + 1) + (row += cells(y, x));
  }
  GreyImage means(cells.rows(), cells.columns());
  for (Index y = 0; y < cells.rows(); ++y) {
    const Index top = std::max<Index>(y - radius, 0);
    const Index bottom = std::min(y + radius + 1, cells.rows());
    for (Index x = 0; x < cells.columns(); ++x) {
      const Index left = std::max<Index>(x - radius, 0);
      const Index right = std::min(x + radius + 1, cells.columns());
      const unsigned sum =
          sums(bottom, right) - sums(bottom, left) - sums(top, right) + sums(top, left);
      means(y, x) = Tone(sum / unsigned((bottom - top) * (right - left)));
    }
  }
  return means;
}

}  // namespace texelnet::extract
