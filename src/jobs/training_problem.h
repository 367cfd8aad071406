#pragma once

#include "io/model/model_file.h"
#include "mlp/dataset.h"

namespace texelnet::jobs {

/// The examples, a network to start from, and how to write a model of the trained one.
struct TrainingProblem {
  mlp::Dataset data;
  mlp::Network start;
  std::function<void(const io::Path& path, const mlp::Network& trained)> write;
  std::vector<std::string> notes;
};

}  // namespace texelnet::jobs
