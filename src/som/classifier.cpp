#include "som/classifier.h"

#include <numeric>

#include "data/row_kernels.h"

namespace texelnet::som {
namespace {

double ratio(Index part, Index whole) { return whole == 0 ? 0 : double(part) / double(whole); }

/// Sets the starts, and returns the rows in their new order.
std::vector<Index> order_by_class(std::span<const Index> labels, Index classes, ByClass& sorted) {
  sorted.starts.assign(classes + 1, 0);
  for (const Index label : labels) ++sorted.starts[label + 1];
  std::partial_sum(sorted.starts.begin(), sorted.starts.end(), sorted.starts.begin());
  std::vector<Index> next = sorted.starts;
  std::vector<Index> order(labels.size());
  for (Index row = 0; row < std::ssize(labels); ++row) order[next[labels[row]]++] = row;
  return order;
}

}  // namespace

ByClass sort_by_class(const data::Rows& rows, std::span<const Index> labels, Index classes) {
  require_memory(8.0 * double(rows.rows()) * double(rows.columns()), "the rows in dense form");
  ByClass sorted;
  sorted.vectors = data::HostRows(rows).pick(order_by_class(labels, classes, sorted));
  return sorted;
}

ByClass sort_by_class(data::GpuRows& rows, std::span<const Index> labels, Index classes) {
  ByClass sorted{.on_gpu = &rows};
  rows.reorder(order_by_class(labels, classes, sorted));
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
  start.vectors = rows.pick(picked);
  return start;
}

Glvq fitted(Glvq rule, const ByClass& rows, const ByClass& prototypes) {
  const Index all = rows.starts.back();
  const Index count = std::min<Index>(all, 200);
  std::vector<Index> numbers(count);
  for (Index i = 0; i < count; ++i) numbers[i] = shuffled(i, all, 0);
  const Matrix<float> sample = rows.pick(numbers);
  double sum = 0;
  for (Index i = 0; i < count; ++i) {
    std::array least{INFINITY, INFINITY};  // of other classes, and of its own
    for (Index unit = 0; unit < prototypes.vectors.rows(); ++unit) {
      float& kept = least.at(std::size_t(prototypes.class_of(unit) == rows.class_of(numbers[i])));
      kept = std::min(kept, simd::squared_distance(sample.row(i), prototypes.vectors.row(unit)));
    }
    sum += double(least[0]) + least[1];
  }
  rule.spread = float(sum / double(count));
  rule.first_step *= float(std::min(200 * ratio(prototypes.vectors.rows(), all), 1.0));
  return rule;
}

std::vector<Index> classify(Backend& backend, const ByClass& prototypes, const data::Rows& rows) {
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
