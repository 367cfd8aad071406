#include "graph/cpu_stages.h"

#include "graph/cpu_pass.h"

namespace texelnet::graph::cpu {
namespace {

/// What a stage may keep in a core's L2 cache.
constexpr double cache_bytes = 700e3;

/// A part is at least this many times as wide, and half as many times as high, as its margin.
constexpr double margin_ratio = 16;

/// Less work than this, in multiply-adds, is not worth a part of its own.
constexpr double least_part_work = 1e6;

/// Walks back from the output, and puts each pass in its readers' stage where that pays.
class StageMaker {
 public:
  StageMaker(const Graph& graph, const Plan& plan, int threads)
      : graph_(graph), plan_(plan), threads_(threads), uses_(plan.planes.size()) {}

  std::vector<Stage> make() {
    for (auto pass = plan_.passes.rbegin(); pass != plan_.passes.rend(); ++pass) place(*pass);
    std::vector<Stage> stages;
    for (auto draft = drafts_.rbegin(); draft != drafts_.rend(); ++draft)
      stages.push_back({{draft->passes.rbegin(), draft->passes.rend()}, split(*draft)});
    return stages;
  }

 private:
  static constexpr int unread = -1, stored = -2;

  /// How a plane is read. Margins count its cells, on both sides together.
  struct Use {
    int stage = unread;  ///< of all its readers
    double margin = 0;
    double least_margin = INFINITY;  ///< of the reader that lags furthest behind
  };

  /// Widths count the cells of the stage's last plane.
  struct Draft {
    Rect region;
    double weight_bytes = 0, column_bytes = 0, least_width = 0, work = 0;
    std::vector<const PlannedPass*> passes;  ///< the last comes first
  };

  /// The draft with one more pass, of which `rows` rows are kept.
  Draft with(Draft draft, const PlannedPass& planned, double rows, double least_width) const {
    const Pass& pass = graph_.passes()[planned.number];
    const Rect& region = plan_.planes[planned.number + 1].region;
    const double scale = double(region.width) / double(draft.region.width);
    draft.weight_bytes += 4 * double(pass.weights.size());
    draft.column_bytes += 4 * pass.channels * std::min(rows, double(region.height)) * scale;
    draft.least_width =
        std::max(draft.least_width, std::min(least_width, double(region.width)) / scale);
    draft.work += double(region.width * region.height) *
                  (double(pass.weights.size()) + 16.0 * pass.channels * pass.x.taps * pass.y.taps);
    draft.passes.push_back(&planned);
    return draft;
  }

  bool joins_its_readers(const PlannedPass& planned) {
    const Use& use = uses_[planned.number + 1];
    const Rect& region = plan_.planes[planned.number + 1].region;
    const double width = std::max(double(chunk_cells), margin_ratio * use.margin);
    const double height = std::max(1.0, margin_ratio / 2 * use.margin);
    if (use.stage < 0 || double(region.width * region.height) < width * height * (2 * threads_ - 1))
      return false;
    Draft draft = with(drafts_[use.stage], planned, 3 + use.margin - use.least_margin, width);
    if (draft.weight_bytes + draft.least_width * draft.column_bytes > cache_bytes) return false;
    drafts_[use.stage] = std::move(draft);
    return true;
  }

  void place(const PlannedPass& planned) {
    const Pass& pass = graph_.passes()[planned.number];
    const PlannedPlane& plane = plan_.planes[planned.number + 1];
    const bool reduces = pass.operation == Operation::reduce_mean;
    Use& own = uses_[planned.number + 1];
    if (reduces || !joins_its_readers(planned)) {
      own = {int(drafts_.size())};
      drafts_.push_back(with({plane.region}, planned, 1 + pass.y.taps, chunk_cells));
    }
    const int span =
        std::max((pass.x.taps - 1) * pass.x.dilation, (pass.y.taps - 1) * pass.y.dilation);
    for (std::size_t i = 0; const PlannedInput& input : planned.reads) {
      Use& use = uses_[input.plane];
      use.stage = !reduces && (use.stage == unread || use.stage == own.stage) ? own.stage : stored;
      const double margin =
          own.margin * double(plan_.planes[input.plane].width) / double(plane.width);
      use.margin = std::max(use.margin, margin + (i++ < pass.inputs.size() ? span : 0));
      use.least_margin = std::min(use.least_margin, margin);
    }
  }

  /// Into strips that fit the cache, and those into enough bands for the threads. Strips start on
  /// whole vectors, since the kernels write whole vectors.
  std::vector<Rect> split(const Draft& draft) const {
    const Rect& all = draft.region;
    const auto wanted =
        Index(std::clamp(draft.work / least_part_work, 1.0, threads_ == 1 ? 1.0 : 4.0 * threads_));
    const double widest =
        std::max((cache_bytes - draft.weight_bytes) / draft.column_bytes, draft.least_width);
    const Index strips =
        std::max(Index(std::ceil(double(all.width) / widest)), wanted / all.height);
    const Index width = round_up(divide_up(all.width, strips), max_lanes);
    const Index bands = divide_up(wanted, divide_up(all.width, width));
    const Index height = round_up(divide_up(all.height, bands), 2);
    std::vector<Rect> parts;
    for (Index y = 0; y < all.height; y += height) {
      for (Index x = 0; x < all.width; x += width) {
        parts.push_back({all.x + x, all.y + y, std::min(width, all.width - x),
                         std::min(height, all.height - y)});
      }
    }
    return parts;
  }

  const Graph& graph_;
  const Plan& plan_;
  int threads_;
  std::vector<Use> uses_;
  std::vector<Draft> drafts_;
};

class RowOrderer {
 public:
  RowOrderer(const Stage& stage, std::span<const Rect> regions, std::span<const PackedPass> packed)
      : stage_(stage), regions_(regions), packed_(packed) {
    order_.slots.resize(regions.size(), 2);
    for (const Rect& region : regions) next_.push_back(region.y);
  }

  RowOrder make() {
    compute_through(int(regions_.size()) - 1, regions_.back().y + regions_.back().height - 1);
    return std::move(order_);
  }

 private:
  void compute_through(int member, Index last) {
    const Rect& region = regions_[member];
    while (next_[member] <= last) {
      const Index y = next_[member];
      const Index end =
          std::min(packed_[stage_.passes[member]->number].end_of_rows(y), region.y + region.height);
      for_each_row_read(member, y, end, [&](int from, Index row) { compute_through(from, row); });
      for_each_row_read(member, y, end, [&](int from, Index row) {
        order_.slots[from] = std::max(order_.slots[from], next_[from] - row);
      });
      order_.tasks.push_back({member, y});
      next_[member] = end;
    }
  }

  /// Visits what a pass reads from the other passes of the stage, for its rows from `y` to `end`.
  template <class Visit>
  void for_each_row_read(int member, Index y, Index end, const Visit& visit) {
    const PlannedPass& planned = *stage_.passes[member];
    const Pass& pass = packed_[planned.number].pass;
    for (std::size_t i = 0; const PlannedInput& input : planned.reads) {
      const bool is_operand = i++ >= pass.inputs.size();
      const auto writer = std::ranges::find(stage_.passes, input.plane - 1, &PlannedPass::number);
      if (writer == stage_.passes.end()) continue;
      for (Index row = y; row < end; ++row) {
        const Index top = is_operand ? row : planned.y_start + row / pass.block * pass.y.stride;
        for (int tap = 0; tap < (is_operand ? 1 : pass.y.taps); ++tap) {
          const int v = input.y.bordered(int(top) + tap * pass.y.dilation, pass.border);
          if (v < 0) continue;
          const Sample sample = input.y.sample(v);
          const int from = int(writer - stage_.passes.begin());
          visit(from, input.y.origin + sample.first);
          if (input.filter == Filter::linear) visit(from, input.y.origin + sample.second);
        }
      }
    }
  }

  const Stage& stage_;
  std::span<const Rect> regions_;
  std::span<const PackedPass> packed_;
  std::vector<Index> next_;  ///< the first row of each pass that is not computed yet
  RowOrder order_;
};

}  // namespace

std::vector<Stage> make_stages(const Graph& graph, const Plan& plan, int threads) {
  return StageMaker(graph, plan, threads).make();
}

RowOrder order_rows(const Stage& stage, std::span<const Rect> regions,
                    std::span<const PackedPass> packed) {
  return RowOrderer(stage, regions, packed).make();
}

}  // namespace texelnet::graph::cpu
