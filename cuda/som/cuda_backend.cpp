#include "cuda/som/cuda_backend.h"

#include "core/error.h"
#include "cuda/runtime/staging.h"
#include "cuda/som/gpu_rows.h"
#include "cuda/som/placement.h"
#include "cuda/som/smoothing.h"
#include "cuda/som/trainers.h"
#include "cuda/som/unit_sums.h"
#include "cuda/som/winner_search.h"
#include "data/preparation.h"

namespace texelnet::cuda {
namespace {

void require_euclidean(float power) {
  if (power != som::euclidean) throw UsageError("only the CPU measures in other norms");
}

/// The greatest distance of a unit from a point.
double farthest(const Matrix<float>& units, const std::vector<float>& point) {
  double greatest = 0;
#pragma omp parallel for reduction(max : greatest) if (units.size() > 200'000)
  for (Index unit = 0; unit < units.rows(); ++unit) {
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (Index x = 0; x < units.columns(); ++x) {
      const double gap = double(units(unit, x)) - point[x];
      squares += gap * gap;
    }
    greatest = std::max(greatest, squares);
  }
  return std::sqrt(greatest);
}

class BatchTrainer final : public DeviceTrainer {
 public:
  BatchTrainer(const Device& device, const som::MapTask& task,
               const std::vector<data::Column>& columns, const som::GpuLimits& limits)
      : DeviceTrainer(device, task.steps(), task.start),
        options_(task.options),
        ranks_(task.ranks()),
        row_count_(task.rows.rows()),
        // Units of length 1 can lie outside every mean of the rows.
        scaling_(device, columns,
                 std::max(farthest(task.start, data::means(columns)),
                          task.options.spherical ? 2.0 : 0.0)),
        fp16_units_(device),
        search_(device, limits, current(), fp16_units_),
        sums_(device, columns, task.all_rows(), current().count),
        smooth_(device, sums_.size()),
        winners_(device) {
    fp16_units_.pack_units(current(), scaling_);
    chunks_ = std::make_unique<RowChunks>(device, task.rows, scaling_, limits, device.free_bytes());
    for (Index number = 0; number < chunks_->resident(); ++number) {
      const Index rows = chunks_->fetch(number).values.vectors().count;
      search_.reserve(rows);
      sums_.reserve(rows);
      winners_.reserve(rows);
    }
  }

  std::optional<som::Placement> place_rows() override {
    if (ranks_.count() > 1 || chunks_->resident() < chunks_->count()) return std::nullopt;
    PlacementSums placement(device(), options_.grid, row_count_);
    const Buffer<som::Match> matches(device(), winners_.capacity());
    for (Index number = 0; number < chunks_->count(); ++number) {
      const Chunk& chunk = chunks_->fetch(number);
      const int rows = chunk.values.vectors().count;
      search_.run(chunk, matches.data(), sums_.last_order(rows));
      placement.add(matches.data(), chunk.first, rows);
    }
    return placement.result();
  }

 private:
  void run(Index first, Index count) override {
    for (Index epoch = first; epoch < first + count; ++epoch) {
      sums_.clear();
      for (Index number = 0; number < chunks_->count(); ++number) {
        const Chunk& chunk = chunks_->fetch(number);
        const Vectors rows = chunk.values.vectors();
        search_.run(chunk, winners_.data(), sums_.last_order(rows.count));
        sums_.add(rows, winners_.data(), scaling_);
      }
      if (ranks_.count() > 1) sums_.add_ranks(ranks_);
      move_units(device(), options_, options_.radius.at(epoch, steps()), sums_.result(),
                 smooth_.data(), scaling_, current());
      fp16_units_.pack_units(current(), scaling_);
    }
  }

  som::MapOptions options_;
  const Ranks& ranks_;
  Index row_count_;
  Fp16Scaling scaling_;
  Fp16Vectors fp16_units_;
  WinnerSearch search_;
  UnitSums sums_;
  Buffer<float4> smooth_;
  Buffer<int> winners_;
  std::unique_ptr<RowChunks> chunks_;
};

/// Units in fp32 and fp16. A search takes its working memory anew, and holds one chunk at a time.
class DeviceUnits final : public som::LoadedUnits {
 public:
  DeviceUnits(const Device& device, const Matrix<float>& units, const som::GpuLimits& limits)
      : device_(device),
        limits_{limits.chunk_rows, 1, limits.hopper},
        free_bytes_(device.free_bytes()),
        units_(device, units),
        scaling_(device, describe_columns(device, units_.on_device())),
        fp16_units_(device) {
    fp16_units_.pack_units(units_.vectors(), scaling_);
  }

  void find_winners(MatrixView<const float> given, const data::Preparation& preparation,
                    std::int32_t* winners) override {
    const std::unique_ptr<data::GpuRows> rows = make_gpu_rows(device_, given);
    // Checking takes a pass over the rows, so plain rows are checked only if the search has doubts.
    if (!preparation.changes_nothing()) rows->require_usable(false);
    rows->apply(preparation);
    WinnerSearch search(device_, limits_, units_.vectors(), fp16_units_);
    for_each_chunk(rows->own(),
                   [&](const Chunk& chunk) { search.run(chunk, winners + chunk.first); });
    if (search.saw_suspect_rows()) rows->require_usable(false);
  }

  std::vector<som::Match> matches(const data::Rows& rows) {
    WinnerSearch search(device_, limits_, units_.vectors(), fp16_units_);
    Buffer<som::Match> some(device_);
    std::vector<som::Match> all(rows.rows());
    for_each_chunk(rows, [&](const Chunk& chunk) {
      const Index count = chunk.values.vectors().count;
      some.reserve(count);
      search.run(chunk, some.data());
      download_in_pieces(device_, some.data(), std::span(all).subspan(chunk.first, count));
    });
    return all;
  }

 private:
  template <class Work>
  void for_each_chunk(const data::Rows& rows, Work work) {
    RowChunks chunks(device_, rows, scaling_, limits_, free_bytes_);
    for (Index number = 0; number < chunks.count(); ++number) work(chunks.fetch(number));
  }

  const Device& device_;
  som::GpuLimits limits_;
  Index free_bytes_;  ///< asked for once, since that takes as long as a small search
  VectorBuffer units_;
  Fp16Scaling scaling_;
  Fp16Vectors fp16_units_;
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
    return DeviceUnits(gpu(), units, limits_for(units)).matches(set.own());
  }

  std::unique_ptr<som::LoadedUnits> load_units(const Matrix<float>& units) override {
    return std::make_unique<DeviceUnits>(gpu(), units, limits_for(units));
  }

  std::unique_ptr<data::GpuRows> upload(MatrixView<const float> rows) override {
    // Scaling takes a second copy, and training one in fp16.
    if (4 * rows.rows() * Index{sizeof(float4)} * quads_of(rows.columns()) > gpu().free_bytes())
      return nullptr;
    return upload_gpu_rows(gpu(), rows);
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
