#include "som/classifier.h"

#include <numeric>

#include "som/cpu_kernels.h"

namespace texelnet::som {
namespace {

double ratio(Index part, Index whole) { return whole == 0 ? 0 : double(part) / double(whole); }

}  // namespace

ByClass sort_by_class(const Rows& rows, std::span<const Index> labels, Index classes) {
  require_memory(8.0 * double(rows.rows()) * double(rows.columns()), "the rows in dense form");
  ByClass sorted{{rows.rows(), rows.columns()}, std::vector<Index>(classes + 1)};
  for (const Index label : labels) ++sorted.starts[label + 1];
  std::partial_sum(sorted.starts.begin(), sorted.starts.end(), sorted.starts.begin());
  std::vector<Index> next = sorted.starts;
  for (Index row = 0; row < rows.rows(); ++row) {
    rows.read(row, sorted.vectors.row(next[labels[row]]++));
  }
  return sorted;
}

ByClass random_prototypes(const ByClass& rows, std::span<const Index> counts, std::uint64_t seed) {
  ByClass start;
  std::vector<Index> picked;
  for (Index which = 0; which < rows.classes(); ++which) {
    for (Index i = 0; i < std::min(counts[which], rows.count(which)); ++i) {
      picked.push_back(rows.starts[which] +
                       shuffled(i, rows.count(which), random_bits(seed, which)));
    }
    start.starts.push_back(std::ssize(picked));
  }
  start.vectors = Rows(rows.vectors).gather(std::ssize(picked), [&](Index i) { return picked[i]; });
  return start;
}

Glvq fitted(Glvq rule, const ByClass& rows, const ByClass& prototypes) {
  const Index count = std::min<Index>(rows.vectors.rows(), 200);
  double sum = 0;
  for (Index i = 0; i < count; ++i) {
    const Index row = shuffled(i, rows.vectors.rows(), 0);
    std::array least{INFINITY, INFINITY};  // of other classes, and of its own
    for (Index unit = 0; unit < prototypes.vectors.rows(); ++unit) {
      float& kept = least.at(std::size_t(prototypes.class_of(unit) == rows.class_of(row)));
      kept = std::min(kept,
                      cpu::squared_distance(rows.vectors.row(row), prototypes.vectors.row(unit)));
    }
    sum += double(least[0]) + least[1];
  }
  rule.spread = float(sum / double(count));
  rule.first_step *=
      float(std::min(200 * ratio(prototypes.vectors.rows(), rows.vectors.rows()), 1.0));
  return rule;
}

std::vector<Index> classify(Backend& backend, const ByClass& prototypes, const Rows& rows) {
  std::vector<Index> found;
  for (const Match& match : backend.search(rows, prototypes.vectors, euclidean)) {
    found.push_back(prototypes.class_of(match.unit));
  }
  return found;
}

Confusion::Confusion(std::span<const Index> truth, std::span<const Index> found, Index classes)
    : counts_(classes, classes) {
  for (Index row = 0; row < std::ssize(truth); ++row) ++counts_(truth[row], found[row]);
}

Index Confusion::rows_of(Index which) const {
  return std::reduce(counts_.row(which).begin(), counts_.row(which).end());
}

Index Confusion::taken_for(Index which) const {
  Index sum = 0;
  for (Index truth = 0; truth < counts_.rows(); ++truth) sum += counts_(truth, which);
  return sum;
}

double Confusion::accuracy() const {
  Index right = 0;
  for (Index which = 0; which < counts_.rows(); ++which) right += counts_(which, which);
  return ratio(right, std::reduce(counts_.values().begin(), counts_.values().end()));
}

double Confusion::precision(Index which) const {
  return ratio(counts_(which, which), taken_for(which));
}

double Confusion::recall(Index which) const { return ratio(counts_(which, which), rows_of(which)); }

double Confusion::f_measure(Index which) const {
  return ratio(2 * counts_(which, which), rows_of(which) + taken_for(which));
}

}  // namespace texelnet::som
