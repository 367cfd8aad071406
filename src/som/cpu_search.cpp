#include "som/cpu_search.h"

#include <numeric>
#include <utility>

#include "data/columns.h"
#include "som/reference.h"

namespace texelnet::som::cpu {
namespace {

/// The rows that a thread takes at a time.
constexpr Index rows_at_once = 4 * simd::block_rows;

std::vector<float> mean_of(MatrixView<const float> units) {
  std::vector<float> mean(units.columns());
  for (Index unit = 0; unit < units.rows(); ++unit) {
    simd::pull(units.row(unit), 1 / float(unit + 1), mean);
  }
  return mean;
}

/// Keeps the two nearest of the units that it is offered, in rising order of their numbers.
class TopTwo {
 public:
  void offer(int unit, double squared_distance) {
    if (squared_distance < least_) {
      next_ = std::exchange(least_, squared_distance);
      match_.second = std::exchange(match_.unit, unit);
    } else if (squared_distance < next_) {
      next_ = squared_distance;
      match_.second = unit;
    }
  }

  Match result() const {
    return {match_.unit, match_.second,
            match_.unit < 0 ? 0 : float(std::sqrt(std::max(least_, 0.0)))};
  }

 private:
  Match match_;
  double least_ = INFINITY, next_ = INFINITY;
};

/// A row costs its stored cells times the units. Sums are doubles, since nothing can be centred.
void search_sparse(const data::SparseMatrix& rows, const Matrix<float>& units,
                   std::span<Match> matches) {
  const Matrix<float> by_column = transposed(units.view());
  std::vector<double> lengths(units.rows());
  for (Index unit = 0; unit < units.rows(); ++unit) {
    for (const double cell : units.row(unit)) lengths[unit] += cell * cell;
  }
#pragma omp parallel for schedule(dynamic, 16)
  for (Index y = 0; y < rows.rows(); ++y) {
    std::vector<double> squares = lengths;
    for (Index i = rows.starts[y]; i < rows.starts[y + 1]; ++i) {
      const double cell = rows.values[i];
      const float* column = &by_column(rows.indices[i], 0);
#pragma omp simd
      for (Index unit = 0; unit < units.rows(); ++unit) {
        squares[unit] += cell * (cell - 2.0 * column[unit]);
      }
    }
    TopTwo top_two;
    for (int unit = 0; unit < units.rows(); ++unit) top_two.offer(unit, squares[unit]);
    matches[y] = top_two.result();
  }
}

}  // namespace

Search::Search(MatrixView<const float> units)
    : units_(units), origin_(mean_of(units)), panels_(units, origin_) {}

// A sum of n products is off by at most n · 2⁻²⁴ of the product of the lengths, and no unit that
// matters is longer than the row plus its distance. Two scores are compared, and a quarter is added
// for the centring and for the error of this estimate itself.
float Search::margin(float squared_length, float score) const {
  const float row = std::sqrt(squared_length);
  const float unit = row + std::sqrt(std::max(squared_length - 2 * score, 0.0F));
  return 2.5F * 0x1p-24F * float(units_.columns() + 6) * unit * (row + unit / 2) + 0x1p-120F;
}

void Search::match(MatrixView<const float> rows, Wanted wanted, std::span<Match> matches) const {
  thread_local Matrix<float> centred;
  thread_local Matrix<float> scores;
  thread_local std::vector<int> close;
  std::array<float, rows_at_once> lengths{};
  // Each block reads all units. Wide ones come from memory, which costs more than the scores do.
  const Index block = rows.columns() >= 256 ? rows_at_once : simd::block_rows;
  for (Index first = 0; first < rows.rows(); first += block) {
    centred.reshape(std::min(block, rows.rows() - first), rows.columns());
    for (Index y = 0; y < centred.rows(); ++y) {
      lengths[y] = simd::subtract(rows.row(first + y), origin_, centred.row(y));
    }
    panels_.score(centred, scores);
    for (Index y = 0; y < centred.rows(); ++y) {
      const std::span row = rows.row(first + y);
      const float score = simd::greatest(scores.row(y), wanted == Wanted::both_units);
      if (const float threshold = score - margin(lengths[y], score); std::isfinite(threshold)) {
        simd::find_at_least(scores.row(y), threshold, close);
      } else {  // Cells are missing, or there is no second unit.
        close.resize(data::is_empty(row) ? 0 : units_.rows());
        std::iota(close.begin(), close.end(), 0);
      }
      const bool settled = wanted == Wanted::winner && close.size() == 1;
      TopTwo top_two;
      for (const int unit : close) {
        top_two.offer(unit, settled ? 0 : simd::squared_distance(row, units_.row(unit)));
      }
      matches[first + y] = top_two.result();
    }
  }
}

std::vector<Match> search(const data::Rows& rows, const Matrix<float>& units, float power,
                          Search::Wanted wanted) {
  if (power != euclidean) return reference::search(rows, units, power);
  std::vector<Match> matches(rows.rows());
  if (rows.sparse() != nullptr) {
    search_sparse(*rows.sparse(), units, matches);
    return matches;
  }
  const Search search(units);
#pragma omp parallel for schedule(dynamic)
  for (Index first = 0; first < rows.rows(); first += rows_at_once) {
    search.match(rows.dense().row_range(first, std::min(rows_at_once, rows.rows() - first)), wanted,
                 std::span(matches).subspan(first));
  }
  return matches;
}

}  // namespace texelnet::som::cpu
