#include "mlp/plane_layout.h"

#include "core/error.h"

namespace texelnet::mlp {
namespace {

/// The first wave in which each plane can be made. A stage joins that of its latest tap.
std::vector<int> wave_numbers(const Preprocessing& preprocessing, std::span<const int> starts) {
  std::vector<int> numbers;
  for (Index stage = -1; const Plane& plane : preprocessing.planes) {
    if (stage + 1 < std::ssize(starts) && starts[stage + 1] == std::ssize(numbers)) ++stage;
    int number = 0;
    if (plane.operation == Operation::network) {
      for (const Tap& tap : preprocessing.stages[stage].taps) {
        number = std::max(number, numbers[tap.plane]);
      }
    }
    for (const int source : plane.of) {
      if (source >= 0 && plane.operation != Operation::network)
        number = std::max(number, numbers[source] + 1);
    }
    numbers.push_back(number);
  }
  return numbers;
}

}  // namespace

PlaneLayout::PlaneLayout(const Preprocessing& preprocessing, Index width, Index height)
    : starts_(preprocessing.stage_starts()) {
  const std::vector<Plane>& planes = preprocessing.planes;
  for (const Plane& plane : planes) {
    const auto side = [&](Index pixels) {
      return plane.level == Plane::page_level ? 1 : divide_up(pixels, 1 << plane.level);
    };
    cells_.push_back({int(floats_), int(side(width)), int(side(height)), plane.level});
    floats_ += side(width) * side(height);
    if (floats_ > INT32_MAX) throw Error("the page is too large to be taken in one piece");
  }

  const std::vector<int> numbers = wave_numbers(preprocessing, starts_);
  const auto source = [&](int plane) { return plane < 0 ? Cells{} : cells_[plane]; };
  for (int number = 0; number <= std::ranges::max(numbers); ++number) {
    Wave& wave = waves_.emplace_back(Wave{int(tasks_.size())});
    for (std::size_t i = 0; i < planes.size(); ++i) {
      const auto& [operation, level, of, radius, weight] = planes[i];
      if (numbers[i] != number || operation == Operation::network) continue;
      tasks_.push_back(
          {cells_[i], source(of[0]), source(of[1]), source(of[2]), operation, radius, weight});
      wave.most_cells = std::max(wave.most_cells, cells_[i].count());
      ++wave.tasks;
    }
    for (int stage = 0; stage < std::ssize(starts_); ++stage) {
      if (numbers[starts_[stage]] == number) wave.stages.push_back(stage);
    }
  }
}

Index PlaneLayout::max_side(const Preprocessing& preprocessing, Index floats) {
  const auto side = Index(std::sqrt(double(floats) / preprocessing.density()));
  return side - side % preprocessing.grain();
}

std::vector<PlacedTap> PlaneLayout::place(std::span<const Tap> taps) const {
  std::vector<PlacedTap> placed;
  placed.reserve(taps.size());
  for (const Tap& tap : taps) placed.push_back({cells_[tap.plane], tap.x, tap.y});
  return placed;
}

}  // namespace texelnet::mlp
