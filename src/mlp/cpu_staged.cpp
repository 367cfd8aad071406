#include "mlp/cpu_staged.h"

#include "mlp/cpu_planes.h"

namespace texelnet::mlp {
namespace {

class CpuStaged final : public PageEngine {
 public:
  explicit CpuStaged(ImageModel model)
      : model_(std::move(model)), planes_(model_.preprocessing()) {}

  std::string method() const override { return "planes, then fused layers"; }
  Index max_side() const override {
    return PlaneLayout::max_side(model_.preprocessing(), Index{90} << 20);
  }

  void upload(GreyView tile) override {
    tile_ = tile;
    mask_.reshape(tile.rows(), tile.columns());
  }

  void run(bool keep_probability) override {
    probability_.reshape(keep_probability ? tile_.rows() : 0, tile_.columns());
    planes_.compute(tile_, shared_contrast());
    planes_.run(model_.taps(), model_.network(), {0, int(tile_.columns()), int(tile_.rows())},
                [&](cpu::Block& block, int x, int y, int count) {
                  const float* outputs = block.row(0);
                  std::transform(outputs, outputs + count, &mask_(y, x),
                                 [threshold = model_.threshold()](float output) {
                                   return output > threshold ? text_tone : ground_tone;
                                 });
                  if (keep_probability) std::copy_n(outputs, count, &probability_(y, x));
                });
  }

  void download(const Rect& part, const PageOutputs& outputs) override {
    copy(mask_.view().block(part), outputs.mask);
    copy(probability_.view().block(part), outputs.probability);
    if (outputs.pictures.empty()) return;
    const int plane = model_.preprocessing().pictures;
    copy(planes_.plane(plane).block(planes_.layout().cells(plane).under(part)), outputs.pictures);
  }

  void publish(Target& target) override { target.from_host(probability_); }

 private:
  ImageModel model_;
  cpu::Planes planes_;
  GreyView tile_;
  GreyImage mask_;
  Matrix<float> probability_;
};

}  // namespace

std::unique_ptr<PageEngine> make_cpu_staged_engine(const ImageModel& model) {
  return std::make_unique<CpuStaged>(model);
}

}  // namespace texelnet::mlp
