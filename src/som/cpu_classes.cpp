#include "core/error.h"
#include "core/flush_to_zero.h"
#include "data/columns.h"
#include "som/cpu_search.h"
#include "som/cpu_trainers.h"

namespace texelnet::som::cpu {
namespace {

/// The largest squared distance between two of the rows, from one tile of pairs at a time.
float squared_diameter(MatrixView<const float> rows) {
  constexpr Index tile = 2 * simd::block_rows;
  const std::vector<float> origin = data::means(data::describe_columns(rows));
  Matrix<float> centred(rows.rows(), rows.columns());
  std::vector<float> lengths(rows.rows());
  for (Index y = 0; y < rows.rows(); ++y)
    lengths[y] = simd::subtract(rows.row(y), origin, centred.row(y));
  float largest = 0;
#pragma omp parallel for schedule(dynamic) reduction(max : largest)
  for (Index left = 0; left < rows.rows(); left += tile) {
    const Index width = std::min(tile, rows.rows() - left);
    const simd::Panels panels(centred.view().row_range(left, width));
    Matrix<float> scores;
    for (Index top = left; top < rows.rows(); top += simd::block_rows) {
      panels.score(centred.view().row_range(top, std::min(simd::block_rows, rows.rows() - top)),
                   scores);
      for (Index y = 0; y < scores.rows(); ++y) {
        const float least = std::ranges::min(scores.row(y).first(width));
        largest = std::max(largest, lengths[top + y] - 2 * least);
      }
    }
  }
  return largest;
}

/// A row that no earlier cluster covers starts one. Counting stops past `cap`.
Index count_cover(MatrixView<const float> rows, float threshold, Index cap) {
  std::vector<Index> leaders;
  for (Index y = 0; y < rows.rows() && std::ssize(leaders) <= cap; ++y) {
    const auto covers = [&](Index leader) {
      return simd::squared_distance(rows.row(y), rows.row(leader)) <= threshold;
    };
    if (std::ranges::none_of(leaders, covers)) leaders.push_back(y);
  }
  return std::ssize(leaders);
}

/// Each class belongs to one thread.
class PaperTrainer final : public HostTrainer {
 public:
  PaperTrainer(const ByClass& rows, const ByClass& start, const PaperRule& rule)
      : HostTrainer(rule.epochs, start.vectors), rows_(rows), starts_(start.starts), rule_(rule) {}

 private:
  void run(Index first, Index count) override {
#pragma omp parallel for schedule(dynamic)
    for (Index which = 0; which < rows_.classes(); ++which) {
      [[maybe_unused]] const FlushToZero flush;
      const MatrixView<float> own =
          current().view().row_range(starts_[which], starts_[which + 1] - starts_[which]);
      const MatrixView<const float> rows = rows_.of(which);
      std::vector<Match> matches(std::min(rule_.block, rows.rows()));
      for (Index epoch = first; epoch < first + count; ++epoch) {
        const float rate = rule_.rate(epoch);
        for (Index top = 0; top < rows.rows(); top += rule_.block) {
          const auto block = rows.row_range(top, std::min(rule_.block, rows.rows() - top));
          find_winners(block, own, matches);
          for (Index y = 0; y < block.rows(); ++y)
            simd::pull(block.row(y), rate, own.row(matches[y].unit));
        }
      }
    }
  }

  static void find_winners(MatrixView<const float> rows, MatrixView<const float> units,
                           std::span<Match> matches) {
    if (rows.rows() > 8) return Search(units).match(rows, Search::Wanted::winner, matches);
    for (Index y = 0; y < rows.rows(); ++y) {  // Too few to pay for laying the units out.
      float least = INFINITY;
      for (int unit = 0; unit < units.rows(); ++unit) {
        const float found = simd::squared_distance(rows.row(y), units.row(unit));
        if (found < least) std::tie(matches[y].unit, least) = std::pair(unit, found);
      }
    }
  }

  const ByClass& rows_;
  std::vector<Index> starts_;
  PaperRule rule_;
};

class GlvqTrainer final : public HostTrainer {
 public:
  GlvqTrainer(const ByClass& rows, const ByClass& start, const Glvq& rule)
      : HostTrainer(rule.epochs, start.vectors), rows_(rows), starts_(start.starts), rule_(rule) {}

 private:
  void run(Index first, Index count) override {
    const Index rows = rows_.vectors.rows();
    for (Index epoch = first; epoch < first + count; ++epoch) {
      for (Index top = 0; top < rows; top += rule_.batch) {
        std::vector<Index> picked(std::min(rule_.batch, rows - top));
        for (Index i = 0; i < std::ssize(picked); ++i) picked[i] = rule_.row(epoch, top + i, rows);
        learn(picked, rule_.step(epoch, top, rows));
      }
    }
  }

  void learn(const std::vector<Index>& picked, float step) {
    const Matrix<float> batch =
        data::Rows(rows_.vectors).gather(std::ssize(picked), [&](Index i) { return picked[i]; });
    Matrix<Match> nearest(rows_.classes(), batch.rows());
#pragma omp parallel for schedule(dynamic)
    for (Index which = 0; which < rows_.classes(); ++which) {
      const Search search(
          current().view().row_range(starts_[which], starts_[which + 1] - starts_[which]));
      search.match(batch, Search::Wanted::distance, nearest.row(which));
    }
    for (Index y = 0; y < batch.rows(); ++y) {
      const Index own = rows_.class_of(picked[y]);
      Index other = own == 0 ? 1 : 0;
      for (Index which = 0; which < rows_.classes(); ++which) {
        if (which != own && nearest(which, y).distance < nearest(other, y).distance) other = which;
      }
      const auto squared = [&](Index which) {
        return nearest(which, y).distance * nearest(which, y).distance;
      };
      const Glvq::Rates rates = rule_.rates(squared(own), squared(other), step);
      simd::pull(batch.row(y), rates.own, current().row(starts_[own] + nearest(own, y).unit));
      simd::pull(batch.row(y), rates.other, current().row(starts_[other] + nearest(other, y).unit));
    }
  }

  const ByClass& rows_;
  std::vector<Index> starts_;
  Glvq rule_;
};

class HostClasses final : public LoadedClasses {
 public:
  explicit HostClasses(const ByClass& rows) : rows_(rows) {}

  std::vector<Index> count_clusters(Index cap) override {
    std::vector<Index> counts(rows_.classes(), 1);  // The whole diameter covers all.
    for (Index which = 0; which < rows_.classes(); ++which) {
      const float largest = squared_diameter(rows_.of(which));
      for (int number = 0; number < share_count - 1; ++number) {
        const Index count = count_cover(rows_.of(which), share(number) * largest, cap);
        if (count > cap) continue;
        counts[which] = count;
        break;
      }
    }
    return counts;
  }

  std::unique_ptr<Trainer> make_trainer(const ByClass& start, const PaperRule& rule) override {
    if (rule.racing) throw UsageError("only cuda has the racing schedule");
    return std::make_unique<PaperTrainer>(rows_, start, rule);
  }

  std::unique_ptr<Trainer> make_trainer(const ByClass& start, const Glvq& rule) override {
    return std::make_unique<GlvqTrainer>(rows_, start, rule);
  }

 private:
  const ByClass& rows_;
};

}  // namespace

std::unique_ptr<LoadedClasses> load_classes(const ByClass& rows) {
  return std::make_unique<HostClasses>(rows);
}

}  // namespace texelnet::som::cpu
