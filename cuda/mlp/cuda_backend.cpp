#include "cuda/mlp/cuda_backend.h"

#include <cuda_fp16.h>

#include <cmath>

#include "cuda/graph/graph_engine.h"
#include "cuda/mlp/network_trainer.h"
#include "cuda/mlp/product_engine.h"
#include "cuda/mlp/runner.h"
#include "cuda/runtime/buffer.h"
#include "mlp/staged_page.h"

namespace texelnet::cuda {
namespace {

using mlp::Precision;

/// Whether all of a matrix is so near zero that fp16 would lose most of its digits.
bool too_small_for_half(MatrixView<const float> values) {
  float largest = 0;
  for (Index row = 0; row < values.rows() && largest < 0x1p-10F; ++row) {
    for (const float value : values.row(row)) largest = std::max(largest, std::abs(value));
  }
  return largest > 0 && largest < 0x1p-10F;
}

RowsRunner best_runner(const Device& device, const mlp::Network& network, Precision precision) {
  const bool half = precision == Precision::fp16;
  RowsRunner runner = half ? fuse_hopper(device, network) : nullptr;
  if (!runner) runner = half ? fuse_fp16(device, network) : fuse_fp32(device, network);
  return runner ? std::move(runner) : by_layers(device, network, precision);
}

PageRunner best_runner(const Device& device, const mlp::ImageModel& model, Precision precision) {
  const bool half = precision == Precision::fp16;
  PageRunner runner = half ? nullptr : fuse_shallow(device, model);
  if (!runner) runner = half ? fuse_fp16(device, model) : fuse_fp32(device, model);
  return runner ? std::move(runner) : by_layers(device, model, precision);
}

/// A zero in the host's memory that kernels can set. Fetching it from the device would add a tenth
/// to a short call.
std::shared_ptr<int> make_host_flag() {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, sizeof(int), cudaHostAllocMapped));
  return {new (memory) int(0), cudaFreeHost};
}

/// Runs jobs at the precision asked for, and turns to fp32 for good once a weight, an input or a
/// hidden value lies outside the range of fp16.
template <class Model, class Job>
class RangeGuard {
 public:
  RangeGuard(const Device& device, Model model, const mlp::Network& network, Precision precision)
      : device_(device),
        model_(std::move(model)),
        precision_(precision),
        runner_(best_runner(device, model_, precision)) {
    for (const mlp::Layer& layer : network.layers()) admit(layer.weights);
  }

  bool in_half() const { return precision_ == Precision::fp16; }
  bool needs_half_inputs() const { return in_half() && runner_->needs_half_inputs(); }

  std::string method() const {
    return runner_->method() + (widened_ ? ", in fp32 because values left the range of fp16" : "");
  }

  void admit(MatrixView<const float> values) {
    if (in_half() && too_small_for_half(values)) widen();
  }

  void run(Job job) {
    job.overflowed = overflowed_.get();
    job_ = job;
    runner_->run(job_);
  }

  /// After this, the results of the last job are right.
  void settle() {
    if (!in_half()) return;
    check(cudaStreamSynchronize(device_.stream()));
    if (*overflowed_ == 0) return;
    widen();
    runner_->run(job_);
  }

 private:
  void widen() {
    runner_ = best_runner(device_, model_, Precision::fp32);
    precision_ = Precision::fp32;
    widened_ = true;
  }

  const Device& device_;
  Model model_;
  Precision precision_;
  bool widened_ = false;
  std::shared_ptr<int> overflowed_ = make_host_flag();
  std::unique_ptr<Runner<Job>> runner_;
  Job job_{};
};

class CudaRows final : public mlp::RowEngine {
 public:
  CudaRows(const Device& device, const mlp::Network& network, Precision precision)
      : device_(device),
        guard_(device, network, network, precision),
        output_count_(network.outputs()),
        inputs_(device),
        outputs_(device),
        half_inputs_(device) {
    const Index row_bytes =
        4 * (network.inputs() + output_count_) + 2 * half_stride(network.inputs());
    max_rows_ = std::clamp<Index>(device.free_bytes() / 4 / row_bytes, 1, Index{1} << 30);
  }

  std::string method() const override { return guard_.method(); }
  Index max_rows() const override { return max_rows_; }

  void upload(MatrixView<const float> rows) override {
    rows_ = rows.rows();
    current_ = inputs_.borrow_or_upload(rows);
    if (current_ != rows.data() && !is_on_device(rows.data())) guard_.admit(rows);
    if (guard_.needs_half_inputs()) {
      half_inputs_.reserve(rows_ * half_stride(rows.columns()));
      convert_rows(device_, current_, rows_, rows.columns(), half_inputs_.data());
    }
  }

  void run() override {
    outputs_.reserve(rows_ * output_count_);
    guard_.run({rows_, current_, half_inputs_.data(), outputs_.data()});
  }

  void run_into(MatrixView<float> outputs) override {
    if (outputs.stride() != output_count_ || !is_on_device(outputs.data()))
      return RowEngine::run_into(outputs);
    guard_.run({rows_, current_, half_inputs_.data(), outputs.data()});
    guard_.settle();
    check(cudaStreamSynchronize(device_.stream()));
  }

  void download(MatrixView<float> outputs) override {
    guard_.settle();
    outputs_.download({0, 0, output_count_, rows_}, output_count_, outputs);
  }

 private:
  const Device& device_;
  RangeGuard<mlp::Network, RowsJob> guard_;
  Index output_count_, max_rows_ = 0, rows_ = 0;
  const float* current_ = nullptr;
  Buffer<float> inputs_, outputs_;
  Buffer<__half> half_inputs_;
};

class CudaPage final : public mlp::PageEngine {
 public:
  CudaPage(const Device& device, const mlp::ImageModel& model, Precision precision)
      : device_(device),
        guard_(device, model, model.network(), precision),
        threshold_(model.threshold()),
        max_side_(std::min(Index{8192}, Index(std::sqrt(double(device.free_bytes()) / 12)))),
        grey_(device),
        mask_(device),
        probability_(device) {}

  std::string method() const override { return guard_.method(); }
  Index max_side() const override { return max_side_; }

  void upload(GreyView tile) override {
    width_ = tile.columns();
    height_ = tile.rows();
    current_ = grey_.borrow_or_upload(tile);
    mask_.reserve(width_ * height_);
  }

  void run(bool keep_probability) override {
    if (keep_probability) probability_.reserve(width_ * height_);
    guard_.run({int(width_), int(height_), current_, mask_.data(),
                keep_probability ? probability_.data() : nullptr, threshold_});
  }

  void download(const Rect& part, const mlp::PageOutputs& outputs) override {
    guard_.settle();
    mask_.download(part, width_, outputs.mask);
    if (!outputs.probability.empty()) probability_.download(part, width_, outputs.probability);
  }

  void publish(Target& target) override {
    guard_.settle();
    target.from_device({probability_.data(), height_, width_, width_}, device_.stream());
  }

  void reload(Source& picture) override {
    picture.to_device({grey_.data(), height_, width_, width_}, device_.stream());
  }

 private:
  const Device& device_;
  RangeGuard<mlp::ImageModel, PageJob> guard_;
  float threshold_;
  Index max_side_;

  Index width_ = 0, height_ = 0;
  const std::uint8_t* current_ = nullptr;
  Buffer<std::uint8_t> grey_, mask_;
  Buffer<float> probability_;
};

class CudaBackend final : public OnCuda<mlp::Backend> {
 public:
  CudaBackend(Precision precision, int gpu) : OnCuda(gpu), precision_(precision) {}

  Precision precision() const override { return precision_; }

  std::unique_ptr<mlp::RowEngine> load(const mlp::Network& network) override {
    return std::make_unique<CudaRows>(gpu(), network, precision_);
  }
  std::unique_ptr<mlp::PageEngine> load(const mlp::ImageModel& model) override {
    if (!model.is_plain()) return mlp::make_staged_page(model, load(model.network()));
    return std::make_unique<CudaPage>(gpu(), model, precision_);
  }
  std::unique_ptr<graph::Engine> load_graph(const graph::Graph& graph) override {
    return make_graph_engine(gpu(), graph, precision_ == Precision::fp16);
  }
  std::unique_ptr<mlp::RowEngine> load_product(const Matrix<float>& weights,
                                               mlp::ProductMethod method) override {
    return make_product_engine(gpu(), weights, method);
  }
  std::unique_ptr<mlp::Trainer> make_trainer(const mlp::TrainingTask& task) override {
    std::unique_ptr<mlp::Trainer> fused;
    if (precision_ == Precision::fp16) fused = make_fused_trainer(gpu(), task);
    return fused ? std::move(fused) : make_layered_trainer(gpu(), task);
  }

 private:
  Precision precision_;
};

}  // namespace

std::unique_ptr<mlp::Backend> make_cuda_backend(Precision precision, int gpu) {
  return std::make_unique<CudaBackend>(precision, gpu);
}

}  // namespace texelnet::cuda
