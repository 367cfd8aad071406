#include "cuda/mlp/product_engine.h"

#include <cuda_fp16.h>

#include <optional>

#include "cuda/matmul/cublas.h"
#include "cuda/matmul/tiled_product.h"
#include "cuda/mlp/runner.h"

namespace texelnet::cuda {
namespace {

using mlp::ProductMethod;

/// A matrix on the device, in fp32 and, if wanted, in fp16 too.
class Operand {
 public:
  Operand(const Device& device, bool in_half)
      : device_(device), in_half_(in_half), floats_(device), fp16_rows_(device) {}

  void upload(MatrixView<const float> values) {
    rows_ = values.rows();
    columns_ = values.columns();
    floats_.reserve(round_up(rows_, TiledProduct::tile_rows) * columns_);
    floats_.upload(values);
    if (!in_half_) return;
    fp16_rows_.reserve(rows_ * half_stride(columns_));
    convert_rows(device_, floats_.data(), rows_, columns_, fp16_rows_.data());
  }

  MatrixView<const float> floats() const { return {floats_.data(), rows_, columns_, columns_}; }
  MatrixView<const __half> fp16_rows() const {
    return {fp16_rows_.data(), rows_, half_stride(columns_), half_stride(columns_)};
  }

 private:
  const Device& device_;
  bool in_half_;
  Index rows_ = 0, columns_ = 0;
  Buffer<float> floats_;
  Buffer<__half> fp16_rows_;
};

class ProductEngine final : public mlp::RowEngine {
 public:
  ProductEngine(const Device& device, const Matrix<float>& weights, ProductMethod method)
      : in_half_(method == ProductMethod::blas_fp16),
        units_(weights.rows()),
        weights_(device, in_half_),
        rows_(device, in_half_),
        results_(device) {
    if (method == ProductMethod::own) {
      own_.emplace(device, weights);
    } else {
      cublas_.emplace(device, method == ProductMethod::blas_tf32);
      weights_.upload(weights);
    }
    const Index row_bytes = 6 * half_stride(weights.columns()) + 4 * units_;
    max_rows_ = std::clamp<Index>(device.free_bytes() / 2 / row_bytes, 1, Index{1} << 30);
  }

  std::string method() const override { return own_ ? "tiled" : "cuBLAS"; }
  Index max_rows() const override { return max_rows_; }

  void upload(MatrixView<const float> rows) override {
    rows_.upload(rows);
    results_.reserve(rows.rows() * units_);
  }

  void run() override {
    const MatrixView<float> results(results_.data(), rows_.floats().rows(), units_, units_);
    if (own_) {
      own_->multiply(rows_.floats().data(), results.rows(), results.data());
    } else if (in_half_) {
      cublas_->multiply(rows_.fp16_rows(), weights_.fp16_rows(), results);
    } else {
      cublas_->multiply(rows_.floats(), weights_.floats(), results);
    }
  }

  void download(MatrixView<float> outputs) override {
    results_.download({0, 0, units_, outputs.rows()}, units_, outputs);
  }

 private:
  bool in_half_;
  Index units_, max_rows_ = 0;
  std::optional<TiledProduct> own_;
  std::optional<Cublas> cublas_;
  Operand weights_, rows_;
  Buffer<float> results_;
};

}  // namespace

std::unique_ptr<mlp::RowEngine> make_product_engine(const Device& device,
                                                    const Matrix<float>& weights,
                                                    ProductMethod method) {
  return std::make_unique<ProductEngine>(device, weights, method);
}

}  // namespace texelnet::cuda
