#pragma once

#include "bench/report.h"
#include "mlp/graph_model.h"

/// Whole networks on every back end. Each result is checked against the reference, then timed.
namespace texelnet::bench {

Report bench_extract(const mlp::ImageModel& model, GreyView page, const Options& options);

/// Random networks with ReLU hidden layers and an identity output, on normal random rows.
Report bench_mlp(const std::vector<std::vector<Index>>& shapes, Index rows, const Options& options);

/// A user's own table network, on normal random rows.
Report bench_layers(const mlp::Network& network, Index rows, const Options& options);

/// A graph on uniform random input of this size, as floats in the model's own layout.
Report bench_graph(const mlp::GraphModel& model, Index width, Index height, const Options& options);

}  // namespace texelnet::bench
