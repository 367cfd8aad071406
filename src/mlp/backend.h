#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/processor.h"
#include "core/target.h"
#include "graph/engine.h"
#include "mlp/image_model.h"
#include "mlp/network.h"

namespace texelnet::mlp {

enum class Precision { fp32, fp16 };

constexpr std::string_view name(Precision precision) {
  return precision == Precision::fp32 ? "fp32" : "fp16";
}

/// A network loaded on a device. Upload, run and download are separate so that they can be timed
/// apart; mlp/tiling.h joins them for input of any size. What was uploaded must stay alive until
/// the download. An engine must not outlive its back end. On `cuda`, views may lie in the GPU's
/// memory, and input with no gaps is then read where it is.
class Engine {
 public:
  virtual ~Engine() = default;

  /// A few words on how the work is done, such as "fused" or "one pass a layer".
  virtual std::string method() const = 0;
};

class RowEngine : public Engine {
 public:
  /// The most rows that one upload may hold.
  virtual Index max_rows() const = 0;

  virtual void upload(MatrixView<const float> rows) = 0;

  /// Queues the work; it may return before the device has finished.
  virtual void run() = 0;

  virtual void download(MatrixView<float> outputs) = 0;

  /// Runs and downloads. Outputs in the device's memory are written in place.
  virtual void run_into(MatrixView<float> outputs) {
    run();
    download(outputs);
  }
};

/// Where the results for a page go. All but `mask` may be empty.
struct PageOutputs {
  MatrixView<std::uint8_t> mask;
  MatrixView<float> probability;
  MatrixView<float> pictures;  ///< the cells of `Preprocessing::pictures`
};

class PageEngine : public Engine {
 public:
  /// The longest side that one upload may have.
  virtual Index max_side() const = 0;

  /// Taps are clamped to the edges of this tile.
  virtual void upload(GreyView tile) = 0;

  /// Queues the work; it may return before the device has finished.
  virtual void run(bool keep_probability) = 0;

  /// Fetches the results for `part` of the tile.
  virtual void download(const Rect& part, const PageOutputs& outputs) = 0;

  /// Hands the probability of the last run, which must have kept it, to a renderer.
  virtual void publish(Target& target) = 0;

  /// Replaces the tile that was uploaded by a picture of the same size. Only CUDA engines can.
  virtual void reload(Source& /*picture*/) { throw Error("only cuda reads a renderer's pictures"); }

  /// For the tiles of a larger page: the `page_contrast` of the whole. With none, a run measures
  /// its own tile.
  virtual void share_contrast(std::optional<int> contrast) { contrast_ = contrast; }

 protected:
  std::optional<int> shared_contrast() const { return contrast_; }

 private:
  std::optional<int> contrast_;
};

/// How a bare matrix product is done: by the back end's own code, or by the vendor's library.
enum class ProductMethod { own, blas_fp32, blas_tf32, blas_fp16 };

/// One layer with no bias and no activation.
Network product_network(Matrix<float> weights);

class Trainer;
struct TrainingTask;

class Backend : public Processor {
 public:
  virtual Precision precision() const { return Precision::fp32; }

  virtual std::unique_ptr<RowEngine> load(const Network& network) = 0;
  virtual std::unique_ptr<PageEngine> load(const ImageModel& model) = 0;
  virtual std::unique_ptr<graph::Engine> load_graph(const graph::Graph& graph);

  /// For benchmarks: rows times the transpose of `weights`, by the method for large layers.
  virtual std::unique_ptr<RowEngine> load_product(const Matrix<float>& weights,
                                                  ProductMethod method);

  /// Throws on a back end that only runs networks. The task's data must outlive the trainer.
  virtual std::unique_ptr<Trainer> make_trainer(const TrainingTask& task);
};

}  // namespace texelnet::mlp
