#include "mlp/cpu_backend.h"

#include "graph/cpu_engine.h"
#include "mlp/cpu_pipeline.h"
#include "mlp/cpu_trainer.h"
#include "mlp/staged_page.h"

namespace texelnet::mlp {
namespace {

using cpu::block_samples;
using cpu::Pipeline;

class CpuRows final : public RowEngine {
 public:
  explicit CpuRows(Network network)
      : network_(std::move(network)), offsets_(cpu::block_offsets(network_.inputs())) {}

  std::string method() const override { return "fused"; }
  Index max_rows() const override {
    const Index for_a_moment = (Index{1} << 32) * cpu_threads() / network_.weight_count();
    return std::max(std::min((Index{1} << 24) / network_.outputs(), for_a_moment), block_samples);
  }

  void upload(MatrixView<const float> rows) override {
    rows_ = rows;
    outputs_.reshape(rows.rows(), network_.outputs());
  }

  void run() override {
#pragma omp parallel if (rows_.rows() > block_samples)
    {
      Pipeline pipeline(network_);
      cpu::Block inputs(network_.inputs());
#pragma omp for schedule(guided)
      for (Index first = 0; first < rows_.rows(); first += block_samples) {
        const Index count = std::min(block_samples, rows_.rows() - first);
        for (Index s = 0; s < count; ++s) inputs.set_sample(s, rows_.row(first + s));
        cpu::Block& result = pipeline.run(inputs.row(0), offsets_);
        for (Index unit = 0; unit < network_.outputs(); ++unit) {
          for (Index s = 0; s < count; ++s) outputs_(first + s, unit) = result.row(unit)[s];
        }
      }
    }
  }

  void download(MatrixView<float> outputs) override { copy(outputs_.view(), outputs); }

 private:
  Network network_;
  std::vector<Index> offsets_;
  MatrixView<const float> rows_;
  Matrix<float> outputs_;
};

/// Works through the page in patches, one block wide. A patch and its margin become floats once;
/// the first layer then reads its windows straight from them.
class PlainPage final : public PageEngine {
 public:
  explicit PlainPage(ImageModel plain) : model_(std::move(plain)), reach_(model_.reach()) {
    for (const Tap& tap : model_.taps()) {
      offsets_.push_back((tap.y + reach_) * (block_samples + 2 * reach_) + tap.x + reach_);
    }
  }

  std::string method() const override { return "fused"; }
  Index max_side() const override { return 4096; }

  void upload(GreyView tile) override {
    tile_ = tile;
    mask_.reshape(tile.rows(), tile.columns());
  }

  void run(bool keep_probability) override {
    probability_.reshape(keep_probability ? tile_.rows() : 0, tile_.columns());
#pragma omp parallel
    {
      Pipeline pipeline(model_.network());
      Matrix<float> patch(patch_rows + 2 * reach_, block_samples + 2 * reach_);
#pragma omp for collapse(2) schedule(dynamic)
      for (Index top = 0; top < tile_.rows(); top += patch_rows) {
        for (Index left = 0; left < tile_.columns(); left += block_samples) {
          fill(patch, tile_, left - reach_, top - reach_);
          for (Index y = top; y < std::min(top + patch_rows, tile_.rows()); ++y) {
            store(pipeline.run(&patch(y - top, 0), offsets_).row(0), left, y);
          }
        }
      }
    }
  }

  void download(const Rect& part, const PageOutputs& outputs) override {
    copy(mask_.view().block(part), outputs.mask);
    copy(probability_.view().block(part), outputs.probability);
  }

  void publish(Target& target) override { target.from_host(probability_); }

 private:
  static constexpr Index patch_rows = 64;

  void store(const float* outputs, Index left, Index y) {
    const Index count = std::min(block_samples, tile_.columns() - left);
    std::transform(outputs, outputs + count, &mask_(y, left),
                   [threshold = model_.threshold()](float output) {
                     return output > threshold ? text_tone : ground_tone;
                   });
    if (!probability_.empty()) std::copy_n(outputs, count, &probability_(y, left));
  }

  static void fill(Matrix<float>& patch, GreyView tile, Index left, Index top) {
    const Index first = std::max<Index>(-left, 0);
    const Index end = std::min(patch.columns(), tile.columns() - left);
    for (Index y = 0; y < patch.rows(); ++y) {
      const std::uint8_t* from = &tile.clamped(top + y, left + first);
      float* to = &patch(y, 0);
      std::transform(from, from + (end - first), to + first, grey_value);
      std::fill(to, to + first, to[first]);
      std::fill(to + end, to + patch.columns(), to[end - 1]);
    }
  }

  ImageModel model_;
  Index reach_;
  std::vector<Index> offsets_;
  GreyView tile_;
  GreyImage mask_;
  Matrix<float> probability_;
};

class CpuBackend final : public OnCpu<Backend> {
 public:
  std::unique_ptr<RowEngine> load(const Network& network) override {
    return std::make_unique<CpuRows>(network);
  }
  std::unique_ptr<PageEngine> load(const ImageModel& model) override {
    if (model.is_plain()) return std::make_unique<PlainPage>(model);
    return make_staged_page(model, load(model.network()));
  }
  std::unique_ptr<graph::Engine> load_graph(const graph::Graph& graph) override {
    return graph::make_cpu_engine(graph);
  }
  std::unique_ptr<Trainer> make_trainer(const TrainingTask& task) override {
    return make_cpu_trainer(task);
  }
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace texelnet::mlp
