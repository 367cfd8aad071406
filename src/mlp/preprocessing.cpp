#include "mlp/preprocessing.h"

#include <fmt/core.h>

#include "core/error.h"

namespace texelnet::mlp {
namespace {

/// Checks planes one by one, and keeps how many pixels past its own edges each one's cells look.
class Reaches {
 public:
  explicit Reaches(const std::vector<Plane>& planes) : planes_(planes) {}

  void add(int reach) { reaches_.push_back(reach); }

  int of_taps(std::span<const Tap> taps, int level) const {
    int reach = 0;
    for (const Tap& tap : taps) reach = std::max(reach, of_tap(tap, level));
    return reach;
  }

  int of_pool(const Plane& plane) const {
    const int source = level_of(plane.of[0]);
    if (source > plane.level || plane.radius < 0 || plane.radius > Preprocessing::max_window ||
        (1 << (plane.level - source)) + 2 * plane.radius > Preprocessing::max_window) {
      throw Error(fmt::format("plane {} must pool 1 to {} cells a side, of a plane no coarser",
                              reaches_.size(), Preprocessing::max_window));
    }
    return reaches_[plane.of[0]] + (plane.radius << source);
  }

  int of_arithmetic(const Plane& plane) const {
    if (!std::isfinite(plane.weight) ||
        (plane.operation == Operation::quotient && plane.weight <= 0)) {
      throw Error(fmt::format("plane {} has an unfit weight", reaches_.size()));
    }
    int reach = of_tap({plane.of[0]}, plane.level);
    for (const int source : plane.of) {
      if (source != -1) reach = std::max(reach, of_tap({source}, plane.level));
    }
    return reach;
  }

 private:
  int level_of(int plane) const {
    if (plane < 0 || plane >= std::ssize(reaches_)) {
      throw Error(fmt::format("a tap names plane {}, which the model lacks", plane));
    }
    return planes_[plane].level;
  }

  int of_tap(const Tap& tap, int level) const {
    constexpr int limit = Preprocessing::max_offset;
    const int source = level_of(tap.plane);
    if (std::min(tap.x, tap.y) < -limit || std::max(tap.x, tap.y) > limit) {
      throw Error(
          fmt::format("the tap ({}, {}) is past the limit of {} pixels", tap.x, tap.y, limit));
    }
    if (source == Plane::page_level) return 0;
    const int bilinear = source > level ? 3 << (source - 1) : 0;
    return reaches_[tap.plane] + (std::max(std::abs(tap.x), std::abs(tap.y)) << source) + bilinear;
  }

  const std::vector<Plane>& planes_;
  std::vector<int> reaches_;
};

bool has_fit_level(const Plane& plane) {
  if (plane.operation == Operation::grey) return plane.level == 0;
  if (plane.operation == Operation::contrast) return plane.level == Plane::page_level;
  return plane.level >= 0 && plane.level <= Plane::max_level;
}

double cells_a_pixel(const Plane& plane) { return std::ldexp(1.0, -2 * plane.level); }

}  // namespace

std::vector<Tap> star_taps(int radius) {
  std::vector<Tap> taps;
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      if (x == 0 || y == 0 || std::abs(x) == std::abs(y)) taps.push_back({0, x, y});
    }
  }
  return taps;
}

bool Preprocessing::is_plain() const {
  return std::ranges::all_of(planes, [](const Plane& p) { return p.operation == Operation::grey; });
}

std::vector<int> Preprocessing::stage_starts() const {
  std::vector<int> starts;
  for (int i = 0, end = 0; i < std::ssize(planes) || i < end; ++i) {
    const bool is_output = i < std::ssize(planes) && planes[i].operation == Operation::network;
    if (i >= end && is_output && starts.size() < stages.size()) {
      end = i + int(stages[starts.size()].network.outputs());
      starts.push_back(i);
    }
    if (is_output != (i < end) || (is_output && planes[i].level != planes[starts.back()].level)) {
      throw Error("the planes do not match the outputs of the stages");
    }
  }
  if (starts.size() != stages.size()) throw Error("a stage has no planes");
  return starts;
}

Preprocessing Preprocessing::before(int stage) const {
  return {{planes.begin(), planes.begin() + stage_starts().at(stage)},
          {stages.begin(), stages.begin() + stage}};
}

int Preprocessing::checked_reach(std::span<const Tap> taps) const {
  if (planes.size() > max_planes) throw Error(fmt::format("more than {} planes", max_planes));
  const std::vector<int> starts = stage_starts();
  Reaches reaches(planes);
  int stage_reach = 0;
  for (int i = 0; i < std::ssize(planes); ++i) {
    const Plane& plane = planes[i];
    if (!has_fit_level(plane)) throw Error(fmt::format("plane {} has an unfit level", i));
    if (std::ranges::min(plane.of) < -1 || std::ranges::max(plane.of) >= i) {
      throw Error(fmt::format("plane {} is made from one that does not come before it", i));
    }
    if (const auto start = std::ranges::find(starts, i); start != starts.end()) {
      const Stage& stage = stages[start - starts.begin()];
      if (std::ssize(stage.taps) != stage.network.inputs()) {
        throw Error(fmt::format("{} taps do not fit a {} network", stage.taps.size(),
                                stage.network.shape()));
      }
      stage_reach = reaches.of_taps(stage.taps, plane.level);
    }
    switch (plane.operation) {
      case Operation::grey:
      case Operation::contrast: reaches.add(0); break;
      case Operation::sum:
      case Operation::quotient: reaches.add(reaches.of_arithmetic(plane)); break;
      case Operation::network: reaches.add(stage_reach); break;
      default: reaches.add(reaches.of_pool(plane));
    }
  }
  if (pictures == -1) return reaches.of_taps(taps, 0);
  const int reach = reaches.of_taps(std::array{Tap{pictures}}, 0);
  if (planes[pictures].operation != Operation::network) throw Error("only a stage finds pictures");
  return std::max(reach, reaches.of_taps(taps, 0));
}

int Preprocessing::grain() const {
  int level = 0;
  for (const Plane& plane : planes) {
    if (plane.level != Plane::page_level) level = std::max(level, plane.level);
  }
  return 1 << level;
}

double Preprocessing::density() const {
  double cells = 0;
  for (const Plane& plane : planes) cells += cells_a_pixel(plane);
  return cells;
}

double Preprocessing::work() const {
  const std::vector<int> starts = stage_starts();
  double sum = 0;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    sum += double(stages[i].network.weight_count()) * cells_a_pixel(planes[starts[i]]);
  }
  return sum;
}

int page_contrast(GreyView page) {
  std::array<unsigned, 256> counts{};
  const Index width = page.columns();
  std::vector<std::uint8_t> low(width);
  std::vector<std::uint8_t> high(width);
  for (Index top = 0; top < page.rows(); top += contrast_block) {
    std::ranges::fill(low, 255);
    std::ranges::fill(high, 0);
    for (Index y = top; y < std::min(top + contrast_block, page.rows()); ++y) {
      std::ranges::transform(low, page.row(y), low.begin(), std::ranges::min);
      std::ranges::transform(high, page.row(y), high.begin(), std::ranges::max);
    }
    for (Index x = 0; x < width; x += contrast_block) {
      const Index count = std::min<Index>(contrast_block, width - x);
      ++counts.at(std::ranges::max(std::span(high).subspan(x, count)) -
                  std::ranges::min(std::span(low).subspan(x, count)));
    }
  }
  return contrast_of(counts.data());
}

}  // namespace texelnet::mlp
