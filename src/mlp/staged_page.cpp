#include "mlp/staged_page.h"

#include "mlp/cpu_planes.h"
#include "mlp/tiling.h"

namespace texelnet::mlp {
namespace {

class GatheredPage final : public PageEngine {
 public:
  GatheredPage(const ImageModel& model, std::unique_ptr<RowEngine> rows)
      : model_(model), planes_(model.preprocessing()), rows_(std::move(rows)) {}

  std::string method() const override { return "planes on the host, then " + rows_->method(); }
  Index max_side() const override {
    return PlaneLayout::max_side(model_.preprocessing(), Index{90} << 20);
  }

  void upload(GreyView tile) override { tile_ = tile; }

  void run(bool /*keep_probability*/) override {
    planes_.compute(tile_, shared_contrast());
    const std::vector<PlacedTap> taps = planes_.layout().place(model_.taps());
    const Index width = tile_.columns();
    probability_.reshape(tile_.rows(), width);
    constexpr Index band_floats = Index{4} << 20;
    const Index band = std::max<Index>(band_floats / (width * std::ssize(taps)), 1);
    for (Index top = 0; top < tile_.rows(); top += band) {
      gather(taps, top, std::min(band, tile_.rows() - top));
      run_rows(*rows_, inputs_, {&probability_(top, 0), inputs_.rows(), 1, 1});
    }
  }

  void download(const Rect& part, const PageOutputs& outputs) override {
    const MatrixView<float> values = probability_.view().block(part);
    for (Index y = 0; y < part.height; ++y) {
      std::ranges::transform(values.row(y), &outputs.mask(y, 0), [&](float value) {
        return value > model_.threshold() ? text_tone : ground_tone;
      });
    }
    copy(values, outputs.probability);
    if (outputs.pictures.empty()) return;
    const int plane = model_.preprocessing().pictures;
    copy(planes_.plane(plane).block(planes_.layout().cells(plane).under(part)), outputs.pictures);
  }

  void publish(Target& target) override { target.from_host(probability_); }

 private:
  /// Makes a row of `inputs_` for each pixel of some lines.
  void gather(std::span<const PlacedTap> taps, Index top, Index lines) {
    const Index width = tile_.columns();
    inputs_.reshape(lines * width, std::ssize(taps));
#pragma omp parallel for collapse(2)
    for (Index y = 0; y < lines; ++y) {
      for (Index left = 0; left < width; left += cpu::block_samples) {
        std::array<float, cpu::block_samples> run{};
        const std::span values = std::span(run).first(std::min(cpu::block_samples, width - left));
        for (Index k = 0; k < std::ssize(taps); ++k) {
          planes_.read(taps[k], 0, int(left), int(top + y), values);
          for (Index i = 0; i < std::ssize(values); ++i)
            inputs_(y * width + left + i, k) = values[i];
        }
      }
    }
  }

  ImageModel model_;
  cpu::Planes planes_;
  std::unique_ptr<RowEngine> rows_;
  GreyView tile_;
  Matrix<float> inputs_, probability_;
};

}  // namespace

std::unique_ptr<PageEngine> make_staged_page(const ImageModel& model,
                                             std::unique_ptr<RowEngine> rows) {
  return std::make_unique<GatheredPage>(model, std::move(rows));
}

}  // namespace texelnet::mlp
