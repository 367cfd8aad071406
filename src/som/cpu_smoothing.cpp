#include "som/cpu_smoothing.h"

#include "data/row_kernels.h"

namespace texelnet::som::cpu {

Smoothing::Smoothing(const Grid& grid, Neighbourhood::At weights, MatrixView<const float> sums,
                     std::span<const char> has_won)
    : grid_(grid), weights_(weights), sums_(sums), has_won_(has_won), winners_(grid.height) {
  for (int unit = 0; unit < grid.units(); ++unit) {
    if (has_won[unit] != 0) winners_[unit / grid.width].push_back(unit % grid.width);
  }
  const int farthest = grid.toroid ? grid.height / 2 : grid.height - 1;
  for (int down = 0; down <= farthest && weights.reaches(grid.squared_span(0, down)); ++down)
    row_weights_.push_back(weights.falloff(grid.squared_span(0, down)));
}

/// Neighbours reach nearly the same units. So they go through them together, a few at a time, and
/// the sums come from the cache.
Matrix<float> Smoothing::tile(int first) const {
  const int count = std::min(tile_units, grid_.units() - first);
  std::array<std::vector<std::pair<int, float>>, tile_units> reached;
  std::size_t longest = 0;
  for (int i = 0; i < count; ++i) {
    const int row = (first + i) / grid_.width;
    const float place = float((first + i) % grid_.width) + grid_.shift(row);
    for (int y = 0; y < grid_.height; ++y) {
      if (winners_[y].empty() || !weights_.reaches(grid_.squared_span(0, y - row))) continue;
      for (const int x : winners_[y]) {
        const float span = grid_.squared_span(float(x) + grid_.shift(y) - place, y - row);
        if (weights_.reaches(span))
          reached[i].emplace_back(y * grid_.width + x, weights_.falloff(span));
      }
    }
    longest = std::max(longest, reached[i].size());
  }
  Matrix<float> smooth(count, sums_.columns());
  constexpr std::size_t few = 32;
  for (std::size_t start = 0; start < longest; start += few) {
    for (int i = 0; i < count; ++i) {
      for (std::size_t k = start; k < std::min(start + few, reached[i].size()); ++k) {
        simd::add_scaled(sums_.row(reached[i][k].first), reached[i][k].second, smooth.row(i));
      }
    }
  }
  return smooth;
}

/// A Gaussian is the product of one across and one down, but its cut-off is a circle. So each row
/// is summed outwards from the column, and every other row takes that sum as far as it reaches.
Matrix<float> Smoothing::column(int x) const {
  Matrix<float> smooth(grid_.height, sums_.columns());
  const int parities = grid_.hexagonal ? 2 : 1;
  for (int to = 0; to < parities; ++to) {
    for (int from = 0; from < parities; ++from) {
      const std::vector<Source> sources = sources_by_distance(float(x) + grid_.shift(to), from);
      for (int row = from; row < grid_.height; row += parities) {
        if (!winners_[row].empty()) spread_row(row, sources, to, smooth);
      }
    }
  }
  return smooth;
}

std::vector<Smoothing::Source> Smoothing::sources_by_distance(float place, int row) const {
  std::vector<Source> sources;
  for (int x = 0; x < grid_.width; ++x) {
    const float across = float(x) + grid_.shift(row) - place;
    const float span = grid_.squared_span(across, 0);
    if (weights_.reaches(span)) sources.push_back({x, across, weights_.falloff(span)});
  }
  std::ranges::stable_sort(sources, {},
                           [&](const Source& at) { return grid_.squared_span(at.across, 0); });
  return sources;
}

/// Adds one row's sums to those rows of `to` that are shifted as row `parity` is.
void Smoothing::spread_row(int row, std::span<const Source> sources, int parity,
                           Matrix<float>& to) const {
  std::vector<float> partial(sums_.columns());
  auto next = sources.begin();
  for (int down = int(row_weights_.size()) - 1; down >= 0; --down) {
    for (; next != sources.end() && weights_.reaches(grid_.squared_span(next->across, down));
         ++next) {
      const int unit = row * grid_.width + next->x;
      if (has_won_[unit] != 0) simd::add_scaled(sums_.row(unit), next->weight, partial);
    }
    const auto wrapped = [&](int y) {
      return grid_.toroid ? (y + grid_.height) % grid_.height : y;
    };
    const auto add_to = [&](int y) {
      if (y >= 0 && y < grid_.height && grid_.shift(y) == grid_.shift(parity))
        simd::add_scaled(partial, row_weights_[down], to.row(y));
    };
    add_to(wrapped(row - down));
    if (wrapped(row + down) != wrapped(row - down)) add_to(wrapped(row + down));
  }
}

bool Smoothing::prefers_columns() const {
  constexpr int large_map = 64 * 64;
  const double winners = double(std::ranges::count(has_won_, 1));
  const double diameter = 2 * double(row_weights_.size());
  const double across = std::min<double>(2 * std::sqrt(weights_.squared_reach), grid_.width);
  const double in_reach =
      winners / grid_.units() * across * std::min<double>(diameter, grid_.height);
  return grid_.units() > large_map && in_reach > 2 * (across + diameter);
}

}  // namespace texelnet::som::cpu
