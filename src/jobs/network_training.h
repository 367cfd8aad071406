#pragma once

#include "io/table/table_examples.h"
#include "jobs/page_training.h"
#include "mlp/training.h"

namespace texelnet::jobs {

struct NetworkTraining {
  std::string data, output, labels;
  io::ExampleColumns columns;
  io::TableFormat format;
  PageTrainingSettings pages;
  NetworkSettings settings;
  CheckpointSettings checkpoint;

  void declare(SettingList& list);
};

struct NetworkResult {
  BackendInfo backend;
  std::string shape;
  Index examples = 0, validation_examples = 0, epochs = 0, best_epoch = 0;
  double training_loss = 0;
  std::optional<mlp::Evaluation> validation;
};

/// Trains a network on a table, or on pages and their masks, and writes that of the best epoch.
NetworkResult train_network(const NetworkTraining& training, Reporter& reporter);

/// For example "validation loss 0.12, accuracy 97.0%".
std::string in_words(const mlp::Evaluation& validation);

}  // namespace texelnet::jobs
