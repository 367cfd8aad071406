#pragma once

#include <memory>

#include "core/processor.h"
#include "som/class_task.h"
#include "som/map_task.h"
#include "som/trainer.h"

namespace texelnet::som {

/// The rows of every class, on a device. They must outlive this, and this its trainers.
class LoadedClasses {
 public:
  virtual ~LoadedClasses() = default;

  /// The paper's count for each class: the clusters that cover it, at the smallest share of its
  /// largest squared distance that needs no more than `cap`.
  virtual std::vector<Index> count_clusters(Index cap) = 0;

  /// A step is an epoch.
  virtual std::unique_ptr<Trainer> make_trainer(const ByClass& start, const PaperRule& rule) = 0;
  virtual std::unique_ptr<Trainer> make_trainer(const ByClass& start, const Glvq& rule) = 0;
};

/// Units that stay on a GPU, for rows that lie there too. It must not outlive its back end.
class LoadedUnits {
 public:
  virtual ~LoadedUnits() = default;

  /// Prepares the rows, writes the `Match::unit` of each to the GPU's memory, and waits. It throws
  /// where `RowSet::require_usable` would.
  virtual void find_winners(MatrixView<const float> rows, const data::Preparation& preparation,
                            std::int32_t* winners) = 0;
};

/// Tests shrink these, to force the paths of other GPUs and of larger data.
struct GpuLimits {
  Index chunk_rows = Index{1} << 22;
  Index resident_chunks = PTRDIFF_MAX;  ///< if memory allows
  bool hopper = true;                   ///< if the GPU is one
};

/// What it makes must not outlive it.
class Backend : public Processor {
 public:
  /// Gives what a search of all units in fp32 would give. `power` is the p of the p-norm.
  std::vector<Match> search(const data::Rows& rows, const Matrix<float>& units, float power) {
    return search_own(data::HostRows(rows), units, power);
  }

  /// The same for this rank's share of a set.
  virtual std::vector<Match> search_own(const data::RowSet& rows, const Matrix<float>& units,
                                        float power) = 0;

  /// `rows` lie in the memory of this back end's GPU, and must outlive the set.
  virtual std::unique_ptr<data::GpuRows> borrow(MatrixView<const float> /*rows*/) {
    throw UsageError("only cuda reads rows on a GPU");
  }

  virtual std::unique_ptr<LoadedUnits> load_units(const Matrix<float>& /*units*/) {
    throw UsageError("only cuda reads rows on a GPU");
  }

  /// A copy of the host's rows on this back end's GPU. Null if it has none, or too little room.
  virtual std::unique_ptr<data::GpuRows> upload(MatrixView<const float> /*rows*/) {
    return nullptr;
  }

  /// The task's rows must outlive the trainer.
  virtual std::unique_ptr<Trainer> make_trainer(const MapTask& task) = 0;

  virtual std::unique_ptr<LoadedClasses> load(const ByClass& rows) = 0;
};

}  // namespace texelnet::som
