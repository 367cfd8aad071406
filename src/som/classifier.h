#pragma once

#include <string>

#include "data/preparation.h"
#include "som/backend.h"

namespace texelnet::som {

/// One Kohonen network for each class. A row belongs to the class of its nearest prototype.
struct Classifier {
  ByClass prototypes;  ///< among the prepared rows
  data::Preparation preparation;
  data::Inputs inputs;
  std::vector<std::string> classes;

  bool operator==(const Classifier&) const = default;
};

/// The rows of each class keep their order. Every class from 0 to `classes` - 1 must occur.
ByClass sort_by_class(const data::Rows& rows, std::span<const Index> labels, Index classes);

/// The same for rows that stay on their GPU, and must outlive the result.
ByClass sort_by_class(data::GpuRows& rows, std::span<const Index> labels, Index classes);

/// Different random rows of each class: `counts` of them, or all if it has fewer.
ByClass random_prototypes(const ByClass& rows, std::span<const Index> counts, std::uint64_t seed);

/// Sets the spread from a sample of the rows. Past 200 rows for each prototype it also
/// shortens the step, because many large pushes drive the prototypes out of the data.
Glvq fitted(Glvq rule, const ByClass& rows, const ByClass& prototypes);

/// The class of each prepared row.
std::vector<Index> classify(Backend& backend, const ByClass& prototypes, const data::Rows& rows);

/// Counts of rows, by their true class down and the class found across. A score whose divisor is
/// zero is zero.
class Confusion {
 public:
  Confusion(std::span<const Index> truth, std::span<const Index> found, Index classes);

  const Matrix<Index>& counts() const { return counts_; }
  Index rows_of(Index which) const;
  double accuracy() const;
  double precision(Index which) const;
  double recall(Index which) const;
  double f_measure(Index which) const;

 private:
  Index taken_for(Index which) const;

  Matrix<Index> counts_;
};

}  // namespace texelnet::som
