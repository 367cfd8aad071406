#include <fmt/core.h>

#include "command.h"
#include "jobs/network_training.h"

namespace texelnet::cli {
namespace {

void run_mlp_train(const jobs::NetworkTraining& training, Console& console) {
  const jobs::NetworkResult trained = jobs::train_network(training, console);
  Json result{{"backend", trained.backend.name},
              {"precision", "fp32"},
              {"device", trained.backend.device},
              {"shape", trained.shape},
              {"examples", trained.examples},
              {"validation_examples", trained.validation_examples},
              {"epochs", trained.epochs},
              {"best_epoch", trained.best_epoch},
              {"training_loss", trained.training_loss}};
  std::string text = fmt::format("{}: {} from epoch {} of {}", training.output, trained.shape,
                                 trained.best_epoch, trained.epochs);
  if (const auto& validation = trained.validation) {
    result["validation_loss"] = validation->loss;
    if (validation->accuracy) result["accuracy"] = *validation->accuracy;
    text += "; " + jobs::in_words(*validation);
  }
  result["seconds"] = console.seconds();
  console.summary(
      result, fmt::format("{}; {:.1f} s on {}", text, console.seconds(), where(trained.backend)));
}

}  // namespace

void add_mlp_train(const Command& parent) {
  parent.add("train", "Train a network on a table, or on pages and masks", run_mlp_train);
}

}  // namespace texelnet::cli
