#include "mlp/cpu_trainer.h"

#include <array>
#include <numeric>

#include "mlp/cpu_kernels.h"

namespace texelnet::mlp {
namespace {

using cpu::Block;
using cpu::block_samples;

/// Turns the derivative by a layer's outputs into the derivative by its sums.
void through_activation(Activation activation, Block& outputs, Block& deltas, Index units) {
  std::array<float, block_samples> shared{};  // Σ delta · output, which couples a softmax's units
  const bool softmax = activation == Activation::softmax;
  for (Index unit = 0; softmax && unit < units; ++unit) {
    for (Index s = 0; s < block_samples; ++s) {
      shared[s] += deltas.row(unit)[s] * outputs.row(unit)[s];
    }
  }
  for (Index unit = 0; unit < units; ++unit) {
    const float* y = outputs.row(unit);
    float* delta = deltas.row(unit);
    for (Index s = 0; s < block_samples; ++s) {
      delta[s] = softmax ? y[s] * (delta[s] - shared[s]) : delta[s] * slope(activation, y[s]);
    }
  }
}

/// Sums the gradient over some blocks of a batch.
class Worker {
 public:
  explicit Worker(const TrainingTask& task)
      : task_(task),
        offsets_(cpu::block_offsets(std::max(task.network.inputs(), task.network.widest()))),
        targets_(task.network.outputs()),
        deltas_{Block(task.network.widest()), Block(task.network.widest())},
        gradient_(task.network.parameter_count()) {
    values_.emplace_back(task.network.inputs());
    for (const Layer& layer : task.network.layers()) values_.emplace_back(layer.units());
  }

  std::vector<float>& gradient() { return gradient_; }

  void add_block(const Step& step, Index first, const float* parameters) {
    const Index count = std::min(block_samples, step.count - first);
    load(step, first, count);
    forward(parameters);
    const Layer& last = task_.network.layers().back();
    for (Index unit = 0; unit < last.units(); ++unit) {
      const float* outputs = values_.back().row(unit);
      for (Index s = 0; s < block_samples; ++s) {
        deltas_[0].row(unit)[s] =
            s < count ? output_delta(last.activation, outputs[s], targets_.row(unit)[s]) : 0;
      }
    }
    backward(parameters);
  }

 private:
  void load(const Step& step, Index first, Index count) {
    std::array<Index, block_samples> rows{};
    for (Index s = 0; s < count; ++s) {
      rows[s] = step.row(first + s);
      __builtin_prefetch(&task_.examples.inputs.row(rows[s]).front());
      __builtin_prefetch(&task_.examples.inputs.row(rows[s]).back());
      __builtin_prefetch(&task_.examples.targets(rows[s], 0));
    }
    for (Index s = 0; s < count; ++s) {
      values_[0].set_sample(s, task_.examples.inputs.row(rows[s]));
      targets_.set_sample(s, task_.examples.targets.row(rows[s]));
    }
  }

  void forward(const float* weights) {
    Block* inputs = values_.data();
    for (const Layer& layer : task_.network.layers()) {
      const float* biases = weights + layer.weights.size();
      cpu::multiply({weights, layer.inputs(), 1, biases, layer.units(), layer.activation,
                     inputs->row(0), std::span(offsets_).first(layer.inputs()), inputs[1].row(0)});
      weights = biases + layer.units();
      ++inputs;
    }
  }

  void backward(const float* parameters) {
    const std::vector<Layer>& layers = task_.network.layers();
    Index at = std::ssize(gradient_);
    for (Index i = std::ssize(layers) - 1; i >= 0; --i) {
      const Index units = layers[i].units();
      const Index inputs = layers[i].inputs();
      at -= units;
      for (Index unit = 0; unit < units; ++unit) {
        const float* delta = deltas_[0].row(unit);
        gradient_[at + unit] += std::reduce(delta, delta + block_samples);
      }
      at -= units * inputs;
      cpu::add_dot_products(deltas_[0].row(0), values_[i].row(0),
                            {&gradient_[at], units, inputs, inputs});
      if (i == 0) break;
      cpu::multiply({parameters + at, 1, inputs, nullptr, inputs, Activation::identity,
                     deltas_[0].row(0), std::span(offsets_).first(units), deltas_[1].row(0)});
      std::swap(deltas_[0], deltas_[1]);
      through_activation(layers[i - 1].activation, values_[i], deltas_[0], inputs);
    }
  }

  const TrainingTask& task_;
  std::vector<Index> offsets_;
  std::vector<Block> values_;  ///< the inputs, then each layer's outputs
  Block targets_;
  std::array<Block, 2> deltas_;
  std::vector<float> gradient_;
};

/// The blocks of a batch are dealt to a fixed number of workers, whose sums are added in order.
/// That keeps the rounding the same on any number of threads.
class CpuTrainer final : public Trainer {
 public:
  explicit CpuTrainer(TrainingTask task)
      : task_(std::move(task)), state_(initial_state(task_.network)) {
    const Index count = std::min<Index>(divide_up(task_.batch_size(), block_samples), 16);
    for (Index i = 0; i < count; ++i) workers_.emplace_back(task_);
  }

  void step(Index count) override {
    const Index workers = std::ssize(workers_);
#pragma omp parallel if (workers > 1)
    for (Index number = state_.steps; number < state_.steps + count; ++number) {
      const Step step(task_, number);
#pragma omp for schedule(static)
      for (Index w = 0; w < workers; ++w) {
        std::ranges::fill(workers_[w].gradient(), 0.0F);
        for (Index s = w * block_samples; s < step.count; s += workers * block_samples) {
          workers_[w].add_block(step, s, state_.parameters.data());
        }
      }
#pragma omp for schedule(static)
      for (Index i = 0; i < std::ssize(state_.parameters); ++i) {
        float sum = 0;
        for (Worker& worker : workers_) sum += worker.gradient()[i];
        step.update(sum, state_.parameters[i], state_.mean_gradient[i], state_.mean_square[i]);
      }
    }
    state_.steps += count;
  }

  TrainerState state() override { return state_; }
  void restore(const TrainerState& state) override { state_ = state; }

  void publish(Target& target) override {
    const Index count = std::ssize(state_.parameters);
    target.from_host({state_.parameters.data(), 1, count, count});
  }

 private:
  TrainingTask task_;
  TrainerState state_;
  std::vector<Worker> workers_;
};

}  // namespace

std::unique_ptr<Trainer> make_cpu_trainer(const TrainingTask& task) {
  return std::make_unique<CpuTrainer>(task);
}

}  // namespace texelnet::mlp
