#pragma once

#include "cuda/runtime/buffer.h"
#include "mlp/trainer.h"

namespace texelnet::cuda {

/// In the device's memory, in the order of `Network::parameters`.
struct AdamState {
  float *parameters, *means, *squares;
};

/// A trainer whose state lies in the device's memory, in fp32.
class NetworkTrainer : public mlp::Trainer {
 public:
  NetworkTrainer(const Device& device, const mlp::TrainingTask& task)
      : device_(device), task_(task), parameters_(device), means_(device), squares_(device) {
    NetworkTrainer::restore(mlp::initial_state(task.network));
  }

  mlp::TrainerState state() override {
    const Index count = parameters_.capacity();
    return {parameters_.download(count), means_.download(count), squares_.download(count), steps_};
  }

  void restore(const mlp::TrainerState& state) override {
    parameters_.upload(state.parameters);
    means_.upload(state.mean_gradient);
    squares_.upload(state.mean_square);
    steps_ = state.steps;
  }

  void publish(Target& target) override {
    const Index count = parameters_.capacity();
    target.from_device({parameters_.data(), 1, count, count}, device_.stream());
  }

 protected:
  const Device& device() const { return device_; }
  AdamState adam() const { return {parameters_.data(), means_.data(), squares_.data()}; }
  mlp::Step next_step() { return {task_, steps_++}; }

 private:
  const Device& device_;
  mlp::TrainingTask task_;
  Buffer<float> parameters_, means_, squares_;
  Index steps_ = 0;
};

/// In fp32, for any network.
std::unique_ptr<mlp::Trainer> make_layered_trainer(const Device& device,
                                                   const mlp::TrainingTask& task);

/// In fp16. Null if the network does not suit it.
std::unique_ptr<mlp::Trainer> make_fused_trainer(const Device& device,
                                                 const mlp::TrainingTask& task);

}  // namespace texelnet::cuda
