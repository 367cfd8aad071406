#pragma once

#include "jobs/settings.h"
#include "mlp/dataset.h"
#include "som/backend.h"

namespace texelnet::jobs {

/// A zero or an empty value means that the default follows from the data.
struct NetworkSettings {
  std::vector<Index> hidden;
  std::string activations;
  mlp::TrainingOptions options{.epochs = 0, .batch_size = 0, .learning_rate = 0};
  double validation = 0.1;
  std::string backend = "auto";
  mlp::Precision precision = mlp::Precision::fp32;

  void declare(SettingList& list);

  /// The user's choices, with these where there are none. Layers of no units are dropped.
  mlp::Network first_network(Index inputs, Index outputs, std::vector<Index> sizes,
                             mlp::Activation of_hidden, mlp::Activation of_last) const;

  mlp::TrainingTask make_task(const mlp::Network& start, const mlp::Examples& examples,
                              bool fine_tuning = false) const;
};

/// A table's rows, shuffled, split and standardised, and a network to start from.
struct TableJob {
  /// The targets of a classifier are one-hot.
  TableJob(const NetworkSettings& settings, Matrix<float> inputs, Matrix<float> targets,
           bool classify);

  /// The same for inputs that stay on `backend`'s GPU, where they are moved and scaled.
  TableJob(const NetworkSettings& settings, som::Backend& backend, data::GpuRows& inputs,
           Matrix<float> targets, bool classify);

  mlp::Network start;
  mlp::Dataset data;
  data::Standardisation of_inputs, of_outputs;
};

}  // namespace texelnet::jobs
