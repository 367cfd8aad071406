// Back-propagation as three small products a layer. Nothing returns to the host between steps, and
// no atomics are used, so a seed gives the same weights every time.

#include "cuda/matmul/small_product.cuh"
#include "cuda/mlp/network_trainer.h"
#include "cuda/mlp/softmax_rows.cuh"

namespace texelnet::cuda {
namespace {

/// One layer's share of the trainer's memory. Matrices have a row for each example of the batch.
struct LayerView {
  int inputs, units;
  Activation activation;
  Index first;  ///< where its weights, and then its biases, start among the parameters
  const float* x;
  float* y;
  float* deltas;  ///< the derivative of the loss by its sums
};

/// The gradient in `count` partial sums, each over a slice of the batch.
struct Slices {
  float* sums;
  Index stride;
  int count;
};

/// A warp owns one example.
void gather_batch(const Device& device, mlp::Step step, const float* inputs, const float* targets,
                  int input_count, int target_count, float* batch, float* batch_targets) {
  for_each(device, step.count * warp_size, [=] __device__(Index thread) {
    const Index i = thread / warp_size, row = step.row(i);
    for (int k = thread % warp_size; k < input_count; k += warp_size) {
      batch[i * input_count + k] = inputs[row * input_count + k];
    }
    for (int k = thread % warp_size; k < target_count; k += warp_size) {
      batch_targets[i * target_count + k] = targets[row * target_count + k];
    }
  });
}

void forward(const Device& device, LayerView layer, const float* parameters, int rows) {
  const float* weights = parameters + layer.first;
  const float* biases = weights + Index(layer.units) * layer.inputs;
  small_product<true, true>(
      device, {rows, layer.units, layer.inputs},
      [=] __device__(Index row, Index k) { return layer.x[row * layer.inputs + k]; },
      [=] __device__(Index k, Index unit) { return weights[unit * layer.inputs + k]; },
      [=] __device__(int, Index row, Index unit, float sum) {
        layer.y[row * layer.units + unit] = activate(layer.activation, sum + biases[unit]);
      });
  if (layer.activation == Activation::softmax) softmax_rows(device, layer.y, rows, layer.units);
}

void output_deltas(const Device& device, LayerView layer, const float* targets, int rows) {
  for_each(device, Index(rows) * layer.units, [=] __device__(Index i) {
    layer.deltas[i] = mlp::output_delta(layer.activation, layer.y[i], targets[i]);
  });
}

/// A bias is the weight of one more input, which is always 1.
void gradient(const Device& device, LayerView layer, Slices slices, int rows) {
  small_product<false, false>(
      device, {layer.units, layer.inputs + 1, rows, slices.count},
      [=] __device__(Index unit, Index row) { return layer.deltas[row * layer.units + unit]; },
      [=] __device__(Index row, Index k) {
        return k < layer.inputs ? layer.x[row * layer.inputs + k] : 1.0f;
      },
      [=] __device__(int slice, Index unit, Index k, float sum) {
        const Index at = k < layer.inputs ? unit * layer.inputs + k : k * layer.units + unit;
        slices.sums[slice * slices.stride + layer.first + at] = sum;
      });
}

void backward(const Device& device, LayerView layer, LayerView before, const float* parameters,
              int rows) {
  const float* weights = parameters + layer.first;
  small_product<true, false>(
      device, {rows, layer.inputs, layer.units},
      [=] __device__(Index row, Index unit) { return layer.deltas[row * layer.units + unit]; },
      [=] __device__(Index unit, Index k) { return weights[unit * layer.inputs + k]; },
      [=] __device__(int, Index row, Index k, float sum) {
        const Index i = row * before.units + k;
        before.deltas[i] = sum * mlp::slope(before.activation, before.y[i]);
      });
  if (before.activation != Activation::softmax) return;
  for_each(device, Index(rows) * warp_size, [=] __device__(Index thread) {
    const float* y = before.y + thread / warp_size * before.units;
    float* deltas = before.deltas + thread / warp_size * before.units;
    float shared = 0;
    for (int k = thread % warp_size; k < before.units; k += warp_size) shared += deltas[k] * y[k];
    shared = warp_sum(shared);
    for (int k = thread % warp_size; k < before.units; k += warp_size) {
      deltas[k] = y[k] * (deltas[k] - shared);
    }
  });
}

void update(const Device& device, mlp::Step step, Slices slices, AdamState state) {
  for_each(device, slices.stride, [=] __device__(Index i) {
    float sum = 0;
    for (int slice = 0; slice < slices.count; ++slice)
      sum += slices.sums[slice * slices.stride + i];
    step.update(sum, state.parameters[i], state.means[i], state.squares[i]);
  });
}

class LayeredTrainer final : public NetworkTrainer {
 public:
  LayeredTrainer(const Device& device, const mlp::TrainingTask& task)
      : NetworkTrainer(device, task), inputs_(device), targets_(device) {
    inputs_.upload(task.examples.inputs);
    targets_.upload(task.examples.targets);

    const Index rows = task.batch_size();
    batch_ = allocate(rows * task.network.inputs());
    batch_targets_ = allocate(rows * task.network.outputs());
    Index first = 0;
    for (const mlp::Layer& layer : task.network.layers()) {
      layers_.push_back({int(layer.inputs()), int(layer.units()), layer.activation, first,
                         layers_.empty() ? batch_ : layers_.back().y,
                         allocate(rows * layer.units()), allocate(rows * layer.units())});
      first += layer.weights.size() + layer.units();
    }
    const int slices = int(std::min<Index>(divide_up(rows, 64), 16));
    slices_ = {allocate(slices * first), first, slices};
  }

  void step(Index count) override {
    for (Index i = 0; i < count; ++i) learn(next_step());
  }

 private:
  float* allocate(Index count) { return workspace_.emplace_back(device(), count).data(); }

  void learn(const mlp::Step& step) {
    const int rows = int(step.count);
    gather_batch(device(), step, inputs_.data(), targets_.data(), layers_.front().inputs,
                 layers_.back().units, batch_, batch_targets_);
    for (const LayerView& layer : layers_) forward(device(), layer, adam().parameters, rows);
    output_deltas(device(), layers_.back(), batch_targets_, rows);
    for (Index i = std::ssize(layers_) - 1; i >= 0; --i) {
      gradient(device(), layers_[i], slices_, rows);
      if (i > 0) backward(device(), layers_[i], layers_[i - 1], adam().parameters, rows);
    }
    update(device(), step, slices_, adam());
  }

  Buffer<float> inputs_, targets_;
  std::vector<Buffer<float>> workspace_;
  float *batch_, *batch_targets_;
  std::vector<LayerView> layers_;
  Slices slices_;
};

}  // namespace

std::unique_ptr<mlp::Trainer> make_layered_trainer(const Device& device,
                                                   const mlp::TrainingTask& task) {
  return std::make_unique<LayeredTrainer>(device, task);
}

}  // namespace texelnet::cuda
