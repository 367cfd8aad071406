#include "cuda/som/cuda_backend.h"

#include "core/error.h"
#include "cuda/som/gpu_rows.h"
#include "cuda/som/smoothing.h"
#include "cuda/som/trainers.h"
#include "cuda/som/unit_sums.h"
#include "cuda/som/winner_search.h"

namespace texelnet::cuda {
namespace {

void require_euclidean(float power) {
  if (power != som::euclidean) throw UsageError("only the CPU measures in other norms");
}

/// The search gives a row whose cells are all missing a unit, at no distance.
void forget_empty_rows(const data::RowSet& set, std::span<som::Match> matches) {
  std::vector<Index> suspects;
  for (Index row = 0; row < std::ssize(matches); ++row) {
    if (matches[row].distance == 0) suspects.push_back(row);
  }
  if (suspects.empty()) return;
  const Matrix<float> rows = set.pick_own(suspects);
  for (Index i = 0; i < rows.rows(); ++i) {
    if (data::is_empty(rows.row(i))) matches[suspects[i]] = {};
  }
}

class BatchTrainer final : public DeviceTrainer {
 public:
  BatchTrainer(const Device& device, const som::MapTask& task,
               const std::vector<data::Column>& columns, const som::GpuLimits& limits)
      : DeviceTrainer(device, task.steps(), task.start),
        options_(task.options),
        ranks_(task.ranks()),
        // Units of length 1 can lie outside every mean of the rows.
        scaling_(device, columns, task.start, task.options.spherical ? 2 : 0),
        search_(device, limits),
        sums_(device, columns, task.all_rows(), current().count),
        smooth_(device, sums_.size()) {
    search_.set_units(current(), scaling_);
    chunks_ = std::make_unique<RowChunks>(device, task.rows, scaling_, limits);
    for (Index number = 0; number < chunks_->resident(); ++number) {
      const Index rows = chunks_->fetch(number).values.vectors().count;
      search_.reserve(rows);
      sums_.reserve(rows);
    }
  }

 private:
  void run(Index first, Index count) override {
    for (Index epoch = first; epoch < first + count; ++epoch) {
      sums_.clear();
      for (Index number = 0; number < chunks_->count(); ++number) {
        const Chunk& chunk = chunks_->fetch(number);
        const Vectors rows = chunk.values.vectors();
        sums_.add(rows, search_.winners(chunk, sums_.last_order(rows.count)), scaling_);
      }
      if (ranks_.count() > 1) sums_.add_ranks(ranks_);
      move_units(device(), options_, options_.radius.at(epoch, steps()), sums_.result(),
                 smooth_.data(), scaling_, current());
      search_.set_units(current(), scaling_);
    }
  }

  som::MapOptions options_;
  const Ranks& ranks_;
  Fp16Scaling scaling_;
  WinnerSearch search_;
  UnitSums sums_;
  Buffer<float4> smooth_;
  std::unique_ptr<RowChunks> chunks_;
};

class DeviceClasses final : public som::LoadedClasses {
 public:
  DeviceClasses(const Device& device, const som::ByClass& rows)
      : device_(device), rows_(device, rows.rows()), starts_(device, rows) {}

  std::vector<Index> count_clusters(Index cap) override {
    return cuda::count_clusters(device_, starts_.of(rows_.vectors()), cap);
  }
  std::unique_ptr<som::Trainer> make_trainer(const som::ByClass& start,
                                             const som::PaperRule& rule) override {
    return make_class_trainer(device_, starts_.of(rows_.vectors()), start, rule);
  }
  std::unique_ptr<som::Trainer> make_trainer(const som::ByClass& start,
                                             const som::Glvq& rule) override {
    return make_class_trainer(device_, starts_.of(rows_.vectors()), start, rule);
  }

 private:
  const Device& device_;
  VectorBuffer rows_;
  ClassStarts starts_;
};

class CudaBackend final : public OnCuda<som::Backend> {
 public:
  CudaBackend(const som::GpuLimits& limits, int gpu) : OnCuda(gpu), limits_(limits) {}

  std::vector<som::Match> search_own(const data::RowSet& set, const Matrix<float>& units,
                                     float power) override {
    require_euclidean(power);
    const data::Rows rows = set.own();
    const Fp16Scaling scaling(gpu(), set.columns(), units);
    const VectorBuffer resident(gpu(), units);
    WinnerSearch search(gpu(), limits_);
    search.set_units(resident.vectors(), scaling);
    RowChunks chunks(gpu(), rows, scaling, {limits_for(units).chunk_rows, 1});

    std::vector<som::Match> matches(rows.rows());
    for (Index number = 0; number < chunks.count(); ++number) {
      const Chunk& chunk = chunks.fetch(number);
      const Index count = chunk.values.vectors().count;
      search.matches(chunk).download({0, 0, count, 1}, count,
                                     {&matches[chunk.first], 1, count, count});
    }
    if (data::any_missing(set.columns(), set.count())) forget_empty_rows(set, matches);
    return matches;
  }

  std::unique_ptr<data::GpuRows> borrow(MatrixView<const float> rows) override {
    return make_gpu_rows(gpu(), rows);
  }

  std::unique_ptr<som::Trainer> make_trainer(const som::MapTask& task) override {
    require_euclidean(task.options.power);
    if (!task.weights.empty()) throw UsageError("only the CPU trains on rows with weights");
    if (task.options.online) return make_online_trainer(gpu(), task);
    return std::make_unique<BatchTrainer>(gpu(), task, task.columns(), limits_for(task.start));
  }

  std::unique_ptr<som::LoadedClasses> load(const som::ByClass& rows) override {
    return std::make_unique<DeviceClasses>(gpu(), rows);
  }

 private:
  /// On a display's GPU, a launch does no more multiply-adds than a modest card does in 0.1 s.
  som::GpuLimits limits_for(const Matrix<float>& units) const {
    som::GpuLimits limits = limits_;
    if (gpu().has_watchdog())
      limits.chunk_rows = std::min(limits.chunk_rows, (Index{1} << 37) / units.size() + 1);
    return limits;
  }

  som::GpuLimits limits_;
};

}  // namespace

std::unique_ptr<som::Backend> make_som_backend(const som::GpuLimits& limits, int gpu) {
  return std::make_unique<CudaBackend>(limits, gpu);
}

}  // namespace texelnet::cuda
