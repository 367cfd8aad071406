#include "graph/plan.h"

#include <fmt/core.h>

#include <climits>
#include <numeric>

#include "core/error.h"

namespace texelnet::graph {
namespace {

/// The cells from `first` to `last`, both included.
struct Interval {
  int first = INT_MAX, last = -1;

  bool empty() const { return last < first; }
  int size() const { return last - first + 1; }
  void include(int cell) { *this = {std::min(first, cell), std::max(last, cell)}; }
};

struct Box {
  Interval x, y;

  static Box of(const Rect& rect) {
    return {{int(rect.x), int(rect.x + rect.width - 1)},
            {int(rect.y), int(rect.y + rect.height - 1)}};
  }
  Rect rect() const { return x.empty() ? Rect{} : Rect{x.first, y.first, x.size(), y.size()}; }
};

/// Adds to `needed` the plane's cells that the windows of `cells` read. It adds at least one.
void add_needs(Interval cells, const Window& window, int start, Border border, const AxisMap& map,
               Filter filter, Interval& needed) {
  const auto need = [&](int u) {
    const Sample sample = map.sample(u);
    needed.include(sample.first);
    if (filter == Filter::linear) needed.include(sample.second);
  };
  const int first = start + window.stride * cells.first;
  const int last = start + window.stride * cells.last + window.dilation * (window.taps - 1);
  for (const int u : {first, last}) {
    need(map.bordered(u, Border::edge));
    if (border == Border::reflect) need(map.bordered(u, border));
  }
}

class Planner {
 public:
  Planner(const Graph& graph, Index width, Index height)
      : graph_(graph), width_(width), height_(height), needed_(graph.output() + 1) {
    for (int plane = 0; plane <= graph.output(); ++plane) {
      plan_.planes.push_back({evaluate(graph.width(plane)), evaluate(graph.height(plane))});
      require(plan_.planes.back().width > 0 && plan_.planes.back().height > 0, "it is too small");
    }
  }

  Rect whole_output() const {
    return {0, 0, plan_.planes.back().width, plan_.planes.back().height};
  }

  /// Walks back from the tile, and notes the region of each plane that it depends on.
  Plan plan(const Tile& tile) {
    plan_.output = tile.plane;
    needed_[tile.plane] = Box::of(tile.region);
    for (int plane = tile.plane; plane >= 0; --plane) {
      if (needed_[plane].x.empty()) continue;
      plan_.planes[plane].region = needed_[plane].rect();
      if (plane == 0 || std::ranges::count(tile.known, plane) > 0) {
        plan_.given.push_back(plane);
      } else {
        plan_.passes.push_back(place(plane - 1, plane == tile.plane ? tile.reduced : std::nullopt));
      }
    }
    std::ranges::reverse(plan_.passes);
    for (PlannedPass& pass : plan_.passes) {
      for (PlannedInput& input : pass.reads) {
        const Box& stored = needed_[input.plane];
        std::tie(input.x.origin, input.x.stored) = std::pair(stored.x.first, stored.x.size());
        std::tie(input.y.origin, input.y.stored) = std::pair(stored.y.first, stored.y.size());
      }
    }
    assign_buffers();
    return std::move(plan_);
  }

 private:
  int evaluate(const Extent& extent) const { return extent.evaluate(width_, height_); }

  void require(bool condition, std::string_view cause) const {
    if (condition) return;
    throw Error(
        fmt::format("the network does not take an input of {} x {}: {}", width_, height_, cause));
  }

  /// In lowest terms, so that back ends know a plain doubling however the graph spells it.
  AxisMap resolve(const Resampling& axis, Filter filter, Index cells) const {
    AxisMap map{evaluate(axis.length),
                evaluate(axis.scale),
                evaluate(axis.offset),
                evaluate(axis.divisor),
                0,
                int(cells)};
    require(map.length > 0 && map.scale >= 0 && map.divisor > 0, "it is too small");
    const int common =
        std::gcd(std::gcd(map.scale, map.divisor), filter == Filter::linear ? map.offset : 0);
    map.scale /= common;
    map.divisor /= common;
    map.offset = int(std::floor(double(map.offset) / common));
    require(Index{map.scale} * map.length + std::abs(map.offset) < INT_MAX, "it is too large");
    return map;
  }

  int start_of(const Window& window, Index cells) const {
    const int start = evaluate(window.start);
    require(std::abs(start) + cells * window.stride < INT_MAX / 2, "it is too large");
    return start;
  }

  /// The cells that stand for a pass's region in its inputs, before its window.
  Box cells_of(const Pass& pass, PlannedPass& planned, const std::optional<Rect>& reduced) const {
    Box cells = needed_[planned.number + 1];
    if (pass.operation == Operation::reduce_mean) {
      const PlannedInput& input = planned.reads[0];
      const Box all = Box::of(reduced.value_or(Rect{0, 0, input.x.length, input.y.length}));
      if (pass.width == 1) cells.x = all.x;
      if (pass.height == 1) cells.y = all.y;
      planned.reduced = cells.rect();
    }
    for (Interval* axis : {&cells.x, &cells.y})
      *axis = {axis->first / pass.block, axis->last / pass.block};
    return cells;
  }

  PlannedPass place(int number, const std::optional<Rect>& reduced) {
    const Pass& pass = graph_.passes()[number];
    const PlannedPlane& written = plan_.planes[number + 1];
    PlannedPass planned{number, start_of(pass.x, written.width), start_of(pass.y, written.height)};
    for (const Input* input : pass.reads()) {
      const PlannedPlane& plane = plan_.planes[input->plane];
      planned.reads.push_back({input->plane, input->filter,
                               resolve(input->x, input->filter, plane.width),
                               resolve(input->y, input->filter, plane.height)});
    }
    require_sizes(pass, planned);
    const Box windows = cells_of(pass, planned, reduced);
    for (std::size_t i = 0; const PlannedInput& input : planned.reads) {
      Box& needed = needed_[input.plane];
      if (i++ < pass.inputs.size()) {
        add_needs(windows.x, pass.x, planned.x_start, pass.border, input.x, input.filter, needed.x);
        add_needs(windows.y, pass.y, planned.y_start, pass.border, input.y, input.filter, needed.y);
      } else {
        add_needs(needed_[number + 1].x, {}, 0, Border::zero, input.x, input.filter, needed.x);
        add_needs(needed_[number + 1].y, {}, 0, Border::zero, input.y, input.filter, needed.y);
      }
    }
    return planned;
  }

  void require_sizes(const Pass& pass, const PlannedPass& planned) const {
    const PlannedPlane& written = plan_.planes[planned.number + 1];
    const PlannedInput& first = planned.reads[0];
    const bool reduces = pass.operation == Operation::reduce_mean;
    bool agree =
        pass.operation < Operation::reduce_mean ||
        (((reduces && pass.width == 1) || written.width == Index{first.x.length} * pass.block) &&
         ((reduces && pass.height == 1) || written.height == Index{first.y.length} * pass.block));
    for (std::size_t i = 0; const PlannedInput& input : planned.reads) {
      const bool is_operand = i++ >= pass.inputs.size();
      agree &= input.x.length == (is_operand ? written.width : first.x.length) &&
               input.y.length == (is_operand ? written.height : first.y.length);
    }
    require(agree, "planes of different sizes meet");
  }

  /// Each pass takes the first buffer whose plane is no longer read.
  void assign_buffers() {
    std::vector<int> last_read(plan_.planes.size());
    for (const PlannedPass& pass : plan_.passes) {
      for (const PlannedInput& input : pass.reads) last_read[input.plane] = pass.number;
    }
    std::vector<int> busy_until;
    for (const int plane : plan_.given) {
      plan_.planes[plane].buffer = int(busy_until.size());
      busy_until.push_back(INT_MAX);
    }
    for (const PlannedPass& pass : plan_.passes) {
      auto free = std::ranges::find_if(busy_until, [&](int end) { return end < pass.number; });
      if (free == busy_until.end()) free = busy_until.emplace(free);
      *free = last_read[pass.number + 1];
      plan_.planes[pass.number + 1].buffer = int(free - busy_until.begin());
    }
    plan_.buffers = int(busy_until.size());
  }

  const Graph& graph_;
  Index width_, height_;
  std::vector<Box> needed_;
  Plan plan_;
};

}  // namespace

Index Plan::bytes(const Graph& graph) const {
  std::vector<Index> largest(buffers);
  for (int number = 0; const PlannedPlane& plane : planes) {
    const Index size =
        plane.region.width * plane.region.height * round_up(graph.channels(number++), 4);
    if (plane.buffer >= 0) largest[plane.buffer] = std::max(largest[plane.buffer], 4 * size);
  }
  return std::reduce(largest.begin(), largest.end());
}

double Plan::multiply_adds(const Graph& graph) const {
  double sum = 0;
  for (const PlannedPass& pass : passes) {
    const Rect& region = planes[pass.number + 1].region;
    sum +=
        double(region.width * region.height) * double(graph.passes()[pass.number].weights.size());
  }
  return sum;
}

Plan make_plan(const Graph& graph, Index width, Index height) {
  Planner planner(graph, width, height);
  return planner.plan({graph.output(), planner.whole_output()});
}

Plan make_plan(const Graph& graph, Index width, Index height, const Tile& tile) {
  return Planner(graph, width, height).plan(tile);
}

}  // namespace texelnet::graph
