#pragma once

#include <memory>

#include "core/ranks.h"
#include "data/columns.h"

namespace texelnet::data {

struct Preparation;

/// Some rows less their mean, with zero for a missing cell. Each vector is a row of its matrix.
class CentredSample {
 public:
  virtual ~CentredSample() = default;

  /// For each axis, its product with each of the rows.
  virtual Matrix<double> project(const Matrix<double>& axes) const = 0;

  /// For each vector of weights, the weighted sum of the rows.
  virtual Matrix<double> combine(const Matrix<double>& weights) const = 0;
};

/// All the rows of a job, wherever they lie: on this host or on a GPU, whole or shared out among
/// ranks. It never writes to rows that it has borrowed.
class RowSet {
 public:
  virtual ~RowSet() = default;
  RowSet(const RowSet&) = delete;
  RowSet& operator=(const RowSet&) = delete;

  /// This rank's share, until the next change. Rows on a GPU are for its back end alone to read.
  virtual Rows own() const = 0;
  virtual Matrix<float> pick_own(std::span<const Index> numbers) const = 0;

  const Ranks& ranks() const { return ranks_; }
  Index count() const { return count_; }
  Index width() const { return own().columns(); }

  // These speak of the rows of all ranks, and all must call them.

  const std::vector<Column>& columns() const;
  Matrix<float> pick(std::span<const Index> numbers) const;

  /// It lies where the rows do, and must not outlive them.
  virtual std::unique_ptr<CentredSample> centred_sample(std::span<const Index> numbers) const;

  /// Throws for a cell past `max_magnitude`, and if every cell is missing, or with `complete` any.
  void require_usable(bool complete) const;

  void apply(const Preparation& steps);

 protected:
  RowSet(Index own_count, const Ranks& ranks);

 private:
  virtual std::vector<Column> describe_own() const = 0;
  virtual void prepare_own(const Preparation& steps) = 0;

  const Ranks& ranks_;
  Index first_ = 0, count_ = 0;
  mutable std::vector<Column> columns_;
};

class HostRows final : public RowSet {
 public:
  /// Borrows the rows, and copies them once they are to change.
  explicit HostRows(const Rows& rows) : RowSet(rows.rows(), Ranks::alone()), borrowed_(rows) {}

  /// Changes the rows where they are.
  explicit HostRows(AnyMatrix* rows, const Ranks& ranks = Ranks::alone())
      : RowSet(Rows(*rows).rows(), ranks), held_(rows) {}

  Rows own() const override { return held_ != nullptr ? Rows(*held_) : borrowed_; }
  Matrix<float> pick_own(std::span<const Index> numbers) const override;

 private:
  std::vector<Column> describe_own() const override { return describe_columns(own()); }
  void prepare_own(const Preparation& steps) override;

  Rows borrowed_;
  AnyMatrix copy_;
  AnyMatrix* held_ = nullptr;
};

/// Rows in a GPU's memory, which never visit the host.
class GpuRows : public RowSet {
 public:
  /// Row i becomes what row `order[i]` was.
  virtual void reorder(std::span<const Index> order) = 0;

 protected:
  explicit GpuRows(Index count) : RowSet(count, Ranks::alone()) {}
};

}  // namespace texelnet::data
