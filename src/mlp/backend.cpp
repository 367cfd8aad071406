#include "mlp/backend.h"

#include "core/error.h"
#include "mlp/trainer.h"

namespace texelnet::mlp {

Network product_network(Matrix<float> weights) {
  std::vector<Layer> layers(1);
  layers[0].biases.resize(weights.rows());
  layers[0].weights = std::move(weights);
  return Network(std::move(layers));
}

std::unique_ptr<RowEngine> Backend::load_product(const Matrix<float>& weights,
                                                 ProductMethod method) {
  if (method != ProductMethod::own) throw UsageError("the " + name() + " back end has no BLAS");
  return load(product_network(weights));
}

std::unique_ptr<graph::Engine> Backend::load_graph(const graph::Graph& /*graph*/) {
  throw Unavailable(name() + " does not run graphs of passes");
}

std::unique_ptr<Trainer> Backend::make_trainer(const TrainingTask& /*task*/) {
  throw UsageError("the " + name() + " back end runs networks but cannot train; use cuda or cpu");
}

}  // namespace texelnet::mlp
