#pragma once

#include "backends/backends.h"
#include "core/reporter.h"
#include "mlp/graph_model.h"

namespace texelnet::jobs {

/// A graph on a back end. If "auto" has taken a GPU that then fails, the CPU takes the work over.
class GraphRunner {
 public:
  /// The reporter must outlive it.
  GraphRunner(graph::Graph graph, const backends::Request& request, const backends::Job& job,
              Reporter& reporter);

  const graph::Graph& graph() const { return graph_; }
  const std::shared_ptr<mlp::Backend>& backend() const { return backend_; }
  std::string method() const { return engine_->method(); }

  /// Of all runs so far, with their transfers.
  double seconds() const { return seconds_; }

  /// `T` is float or std::uint8_t.
  template <class T>
  void run(graph::ImageView<const T> input, graph::ImageView<T> output,
           const Progress& progress = {});

 private:
  template <class Work>
  void with_fallback(const Work& work);

  graph::Graph graph_;
  bool may_fall_back_;
  Reporter& reporter_;
  std::shared_ptr<mlp::Backend> backend_;
  std::unique_ptr<graph::Engine> engine_;
  double seconds_ = 0;
};

/// The sizes of a batch that goes through a network, and of the batch that comes out.
struct BatchSizes {
  /// `shape` is that of an array in the model's own layout. Throws if the network does not take it.
  BatchSizes(const mlp::GraphModel& model, std::span<const Index> shape);

  backends::Job job(const mlp::GraphModel& model) const;

  mlp::BatchSize input, output;
};

/// The width and height of a graph's output. If the input does not fit, the error says what would.
std::pair<Index, Index> output_sides(const graph::Graph& graph, Index width, Index height);

/// Runs arrays in the model's own layouts: a batch of images, or the rows of a table.
void run_batch(GraphRunner& runner, const mlp::GraphModel& model, const BatchSizes& sizes,
               const float* input, float* output, const Progress& progress = {});

/// For a runner whose graph is a `mlp::picture_graph`. The picture has no gaps between its rows.
ColourImage run_picture(GraphRunner& runner, MatrixView<const Rgb> picture,
                        const Progress& progress = {});

/// Whether the three colours of such a result are equal.
bool gives_grey(const mlp::GraphModel& model, bool input_is_grey);

/// A size to describe or to time a network at: the one that its file declares, or else the least
/// that it takes from 1920 × 1080 on. For a table network, `rows` or a few more, as an image.
std::pair<Index, Index> typical_sides(const mlp::GraphModel& model, Index rows = 1);

}  // namespace texelnet::jobs
