#include "jobs/network_job.h"

#include <fmt/core.h>

#include "data/preparation.h"

namespace texelnet::jobs {

using mlp::Activation;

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
                   bool classify, double validation)
    : start(settings.first_network(inputs.columns(), targets.columns(), {64, 64}, Activation::relu,
                                   classify ? Activation::softmax : Activation::identity)) {
  const Activation last = start.layers().back().activation;
  if ((last == Activation::sigmoid || last == Activation::softmax) &&
      std::ranges::any_of(targets.values(), [](float t) { return t < 0 || t > 1; })) {
    throw Error(fmt::format("a {} output needs targets from 0 to 1", name(last)));
  }
  data =
      mlp::split_dataset(std::move(inputs), std::move(targets), validation, settings.options.seed);
  const Index rows = data.targets.rows() - data.held_out;
  if (!data.inputs.empty()) of_inputs = mlp::standardise(data.inputs, rows);
  if (last == Activation::identity) of_outputs = mlp::standardise(data.targets, rows);
}

TableJob::TableJob(const NetworkSettings& settings, som::Backend& backend, data::GpuRows& inputs,
                   Matrix<float> targets, bool classify, double validation)
    : TableJob(settings, {0, inputs.width()}, std::move(targets), classify, validation) {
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
