// Any network, a layer at a time: cuBLAS takes the product, and a small kernel adds bias and
// activation. Rows go through in chunks whose hidden values stay in the L2 cache; but long rows in
// fp32 are bound by arithmetic, and lose more to the ramp of each launch than they would gain.

#include <cuda_fp16.h>

#include "cuda/matmul/cublas.h"
#include "cuda/mlp/narrow_head.cuh"
#include "cuda/mlp/runner.h"
#include "cuda/mlp/softmax_rows.cuh"
#include "cuda/runtime/buffer.h"

namespace texelnet::cuda {
namespace {

template <class T>
constexpr Index stride_of(Index values) {
  return std::is_same_v<T, __half> ? half_stride(values) : values;
}

/// A block owns a few rows, and a thread one column of them at a time.
__global__ void finish_kernel(float* sums, int rows, int units, const float* __restrict__ biases,
                              Activation activation, int* overflowed) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  sums += Index(row) * units;
#pragma unroll 4
  for (int unit = threadIdx.x; unit < units; unit += blockDim.x) {
    const float sum = sums[unit] + biases[unit];
    if (!isfinite(sum)) *overflowed = 1;
    sums[unit] = activate(activation, sum);
  }
}

template <class T>
void gather_windows(const Device& device, const PageJob& job, const mlp::Tap* taps, int count,
                    Index first, Index pixels, T* windows) {
  const Index stride = stride_of<T>(count);
  for_each(device, pixels * stride, [=] __device__(Index i) {
    const int k = i % stride, pixel = first + i / stride;
    float value = 0;
    if (k < count) {
      const int x = min(max(pixel % job.width + taps[k].x, 0), job.width - 1);
      const int y = min(max(pixel / job.width + taps[k].y, 0), job.height - 1);
      value = mlp::grey_value(job.grey[y * job.width + x]);
    }
    windows[i] = T(value);
  });
}

void store_pixels(const Device& device, const PageJob& job, const float* outputs, Index first,
                  Index pixels) {
  for_each(device, pixels, [=] __device__(Index i) {
    job.mask[first + i] = outputs[i] > job.threshold ? mlp::text_tone : mlp::ground_tone;
    if (job.probability != nullptr) job.probability[first + i] = outputs[i];
  });
}

/// `T` is the type of the weights, and of the values that they multiply.
template <class T>
class Layers {
 public:
  /// `widest` is the most values that the caller or a layer keeps for one row.
  Layers(const Device& device, const mlp::Network& network, Index widest, bool in_cache = true)
      : device_(device),
        cublas_(device),
        sums_{Buffer<float>(device), Buffer<float>(device)},
        fp16_rows_(device) {
    const Index wave = 128 * device.multiprocessors();
    const Index floats =
        in_cache ? Index{9} << 20 : std::min(Index{1} << 28, device.free_bytes() / 64);
    chunk_rows_ = std::max<Index>(floats / widest, 1);
    if (chunk_rows_ > wave) chunk_rows_ -= chunk_rows_ % wave;

    for (const mlp::Layer& layer : network.layers()) {
      Matrix<T> weights(layer.units(), stride_of<T>(layer.inputs()), T(0.0f));
      for (Index unit = 0; unit < layer.units(); ++unit) {
        std::copy_n(&layer.weights(unit, 0), layer.inputs(), &weights(unit, 0));
      }
      layers_.push_back({layer.inputs(), layer.units(), layer.activation, Buffer<T>(device),
                         Buffer<float>(device, layer.biases)});
      layers_.back().weights.upload(std::as_const(weights).view());
    }
  }

  Index chunk_rows() const { return chunk_rows_; }

  void run(const T* values, Index rows, float* outputs, int* overflowed) {
    for (const Layer& layer : layers_) {
      const bool last = &layer == &layers_.back();
      std::swap(sums_[0], sums_[1]);
      if (!last) sums_[0].reserve(rows * layer.units);
      float* sums = last ? outputs : sums_[0].data();
      const Index stride = stride_of<T>(layer.inputs);
      cublas_.multiply(MatrixView<const T>(values, rows, stride, stride),
                       MatrixView<const T>(layer.weights.data(), layer.units, stride, stride),
                       {sums, rows, layer.units, layer.units});
      if constexpr (std::is_same_v<T, float>) {
        if (&layer + 1 == &layers_.back() && has_narrow_head())
          return finish_both(sums, int(rows), outputs);
      }
      finish(layer, sums, rows, overflowed);
      if constexpr (std::is_same_v<T, float>) {
        values = sums;
      } else if (!last) {
        fp16_rows_.reserve(rows * half_stride(layer.units));
        convert_rows(device_, sums, rows, layer.units, fp16_rows_.data());
        values = fp16_rows_.data();
      }
    }
  }

 private:
  struct Layer {
    Index inputs, units;
    Activation activation;
    Buffer<T> weights;
    Buffer<float> biases;
  };

  bool has_narrow_head() const {
    const Layer &head = layers_.back(), &hidden = (&head)[-1];
    return head.units <= NarrowHead::most_outputs && hidden.units % 4 == 0 &&
           hidden.activation != Activation::softmax;
  }

  void finish_both(const float* sums, int rows, float* outputs) const {
    const Layer &head = layers_.back(), &hidden = (&head)[-1];
    const auto quads = [](const float* values) { return reinterpret_cast<const float4*>(values); };
    launch(device_, narrow_head_kernel,
           {unsigned(divide_up(rows, NarrowHead::block_rows)), NarrowHead::threads},
           NarrowHead{quads(sums), quads(hidden.biases.data()), hidden.activation,
                      prescale(hidden.activation), quads(head.weights.data()), head.biases.data(),
                      head.activation, rows, int(hidden.units / 4), int(head.units), outputs});
    if (head.activation == Activation::softmax) softmax_rows(device_, outputs, rows, head.units);
  }

  void finish(const Layer& layer, float* sums, Index rows, int* overflowed) const {
    const unsigned across = std::min<Index>(layer.units, warp_size);
    const dim3 threads(across, 256 / across);
    launch(device_, finish_kernel, {unsigned(divide_up(rows, threads.y)), threads}, sums, int(rows),
           int(layer.units), layer.biases.data(), layer.activation, overflowed);
    if (layer.activation == Activation::softmax) softmax_rows(device_, sums, rows, layer.units);
  }

  const Device& device_;
  Cublas cublas_;
  std::vector<Layer> layers_;
  Index chunk_rows_;
  Buffer<float> sums_[2];
  Buffer<__half> fp16_rows_;
};

template <class T>
class LayeredRows final : public Runner<RowsJob> {
 public:
  LayeredRows(const Device& device, const mlp::Network& network)
      : layers_(device, network, network.widest(),
                std::is_same_v<T, __half> || network.inputs() < 256),
        inputs_(network.inputs()),
        outputs_(network.outputs()) {}

  std::string method() const override { return "one cuBLAS product a layer"; }

  void run(const RowsJob& job) override {
    const T* table = std::get<const T*>(std::tuple(job.inputs, job.half_inputs));
    for (Index first = 0; first < job.rows; first += layers_.chunk_rows()) {
      layers_.run(table + first * stride_of<T>(inputs_),
                  std::min(layers_.chunk_rows(), job.rows - first), job.outputs + first * outputs_,
                  job.overflowed);
    }
  }

 private:
  Layers<T> layers_;
  Index inputs_, outputs_;
};

template <class T>
class LayeredPage final : public Runner<PageJob> {
 public:
  LayeredPage(const Device& device, const mlp::ImageModel& model)
      : device_(device),
        tap_count_(int(model.taps().size())),
        layers_(device, model.network(),
                std::max(model.network().widest(), half_stride(tap_count_))),
        taps_(device, model.taps()),
        windows_(device, layers_.chunk_rows() * stride_of<T>(tap_count_)),
        outputs_(device, layers_.chunk_rows()) {}

  std::string method() const override { return "one cuBLAS product a layer"; }

  void run(const PageJob& job) override {
    const Index total = Index(job.width) * job.height;
    for (Index first = 0; first < total; first += layers_.chunk_rows()) {
      const Index pixels = std::min(layers_.chunk_rows(), total - first);
      gather_windows(device_, job, taps_.data(), tap_count_, first, pixels, windows_.data());
      layers_.run(windows_.data(), pixels, outputs_.data(), job.overflowed);
      store_pixels(device_, job, outputs_.data(), first, pixels);
    }
  }

 private:
  const Device& device_;
  int tap_count_;
  Layers<T> layers_;
  Buffer<mlp::Tap> taps_;
  Buffer<T> windows_;
  Buffer<float> outputs_;
};

}  // namespace

void convert_rows(const Device& device, const float* from, Index rows, Index columns, __half* to) {
  const Index stride = half_stride(columns);
  for_each(device, rows * stride / 2, [=] __device__(Index i) {
    const Index row = 2 * i / stride, k = 2 * i - row * stride;
    const float* pair = from + row * columns + k;
    reinterpret_cast<__half2*>(to)[i] =
        __floats2half2_rn(k < columns ? pair[0] : 0, k + 1 < columns ? pair[1] : 0);
  });
}

RowsRunner by_layers(const Device& device, const mlp::Network& network, mlp::Precision precision) {
  if (precision == mlp::Precision::fp32)
    return std::make_unique<LayeredRows<float>>(device, network);
  return std::make_unique<LayeredRows<__half>>(device, network);
}

PageRunner by_layers(const Device& device, const mlp::ImageModel& model, mlp::Precision precision) {
  if (precision == mlp::Precision::fp32) return std::make_unique<LayeredPage<float>>(device, model);
  return std::make_unique<LayeredPage<__half>>(device, model);
}

}  // namespace texelnet::cuda
