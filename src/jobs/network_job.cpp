#include "jobs/network_job.h"

#include <fmt/core.h>

#include "backends/request_settings.h"

namespace texelnet::jobs {

using mlp::Activation;

void NetworkSettings::declare(SettingList& list) {
  list.option("--hidden", hidden,
              "The units in each hidden layer, or 0 for none (64,64; for pages 30)")
      .comma_separated()
      .between(0, 65536);
  declare_activations(list, activations);
  list.option("--epochs", options.epochs,
              "The passes over the data (20, or more for little data; 4 for fine-tuning)")
      .between(1, 1e9);
  list.option("--batch-size", options.batch_size,
              "The examples in one step (128, or 1024 past 100,000 examples)")
      .between(1, 1 << 20);
  list.option("--learning-rate", options.learning_rate,
              "Adam's learning rate at the start (0.003; 0.001 for fine-tuning)")
      .between(1e-9, 10);
  list.option("--weight-decay", options.weight_decay, "The decoupled weight decay, as in AdamW")
      .between(0, 10);
  list.option("--validation", validation,
              "The share of the data that is held out to pick the best epoch")
      .between(0, 0.9);
  list.option("--seed", options.seed,
              "The seed of the first weights, the split and the order of examples");
  backends::declare_cuda_or_cpu(list, backend);
  list.choice("--precision", precision, {"fp32", "fp16"},
              "The precision of the products; fp16 uses the tensor cores of cuda");
}

mlp::Network NetworkSettings::first_network(Index inputs, Index outputs, std::vector<Index> sizes,
                                            Activation of_hidden, Activation of_last) const {
  if (!hidden.empty()) sizes = hidden;
  std::erase(sizes, 0);
  std::vector<Activation> chosen = mlp::parse_activations_option(activations);
  if (chosen.empty()) {
    chosen.assign(sizes.size(), of_hidden);
    chosen.push_back(of_last);
  } else if (hidden.empty()) {
    sizes.resize(chosen.size() - 1, sizes[0]);
  }
  sizes.insert(sizes.begin(), inputs);
  sizes.push_back(outputs);
  return mlp::random_network(sizes, chosen, options.seed);
}

mlp::TrainingTask NetworkSettings::make_task(const mlp::Network& start,
                                             const mlp::Examples& examples,
                                             bool fine_tuning) const {
  mlp::TrainingTask task{start, examples, options};
  mlp::TrainingOptions& chosen = task.options;
  if (chosen.learning_rate == 0) chosen.learning_rate = fine_tuning ? 0.001F : 0.003F;
  if (chosen.batch_size == 0) chosen.batch_size = examples.size() > 100'000 ? 1024 : 128;
  if (chosen.epochs == 0)
    chosen.epochs = fine_tuning ? 4 : std::max<Index>(20, 2000 / task.steps_per_epoch());
  return task;
}

TableJob::TableJob(const NetworkSettings& settings, Matrix<float> inputs, Matrix<float> targets,
                   bool classify)
    : start(settings.first_network(inputs.columns(), targets.columns(), {64, 64}, Activation::relu,
                                   classify ? Activation::softmax : Activation::identity)) {
  const Activation last = start.layers().back().activation;
  if ((last == Activation::sigmoid || last == Activation::softmax) &&
      std::ranges::any_of(targets.values(), [](float t) { return t < 0 || t > 1; })) {
    throw Error(fmt::format("a {} output needs targets from 0 to 1", name(last)));
  }
  data = mlp::split_dataset(std::move(inputs), std::move(targets), settings.validation,
                            settings.options.seed);
  const Index rows = data.targets.rows() - data.held_out;
  if (!data.inputs.empty()) of_inputs = data::standardise(data.inputs, rows);
  if (last == Activation::identity) of_outputs = data::standardise(data.targets, rows);
}

TableJob::TableJob(const NetworkSettings& settings, som::Backend& backend, data::GpuRows& inputs,
                   Matrix<float> targets, bool classify)
    : TableJob(settings, {0, inputs.width()}, std::move(targets), classify) {
  inputs.reorder(mlp::split_order(inputs.count(), settings.options.seed));
  const auto training =
      backend.borrow(inputs.own().dense().row_range(0, inputs.count() - data.held_out));
  data::Preparation scaling{inputs.width()};
  for (const data::Column& column : training->columns()) {
    of_inputs.mean.push_back(scaling.offsets.emplace_back(column.mean));
    scaling.factors.push_back(column.deviation > 1e-30 ? float(1 / column.deviation) : 1);
    of_inputs.deviation.push_back(1.0 / scaling.factors.back());
  }
  inputs.apply(scaling);
  data.gpu_inputs = inputs.own().dense();
}

}  // namespace texelnet::jobs
