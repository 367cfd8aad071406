#include "jobs/graph_job.h"

#include <fmt/core.h>

#include "backends/trial.h"
#include "graph/tiling.h"
#include "mlp/picture_graph.h"

namespace texelnet::jobs {
namespace {

/// The rows of a table run as an image this wide, since GPUs work on patches of cells.
constexpr Index table_width = 256;

/// The progress of one of `count` equal parts, as progress of the whole.
Progress progress_of_part(const Progress& whole, Index part, Index count) {
  if (!whole) return {};
  return [=](Index done, Index total) { whole(part * 1000 + done * 1000 / total, count * 1000); };
}

void run_graph_rows(GraphRunner& runner, const BatchSizes& sizes, const float* input, float* output,
                    const Progress& progress) {
  const auto run = [&](Index first, Index width, Index height, const Progress& report) {
    if (width * height == 0) return;
    const Index inputs = sizes.input.channels;
    const Index outputs = sizes.output.channels;
    runner.run(
        graph::ImageView<const float>::interleaved(input + first * inputs, inputs, width, height),
        graph::ImageView<float>::interleaved(output + first * outputs, outputs, width, height),
        report);
  };
  const Index rest = sizes.input.count % table_width;
  run(0, table_width, sizes.input.count / table_width, progress);
  run(sizes.input.count - rest, rest, 1, {});
}

}  // namespace

GraphRunner::GraphRunner(graph::Graph graph, const backends::Request& request,
                         const backends::Job& job, Reporter& reporter)
    : graph_(std::move(graph)),
      may_fall_back_(request.name == "auto"),
      reporter_(reporter),
      backend_(backends::open_for(graph_, request, job)) {
  with_fallback([] {});
}

template <class Work>
void GraphRunner::with_fallback(const Work& work) {
  try {
    if (!engine_) engine_ = backend_->load_graph(graph_);
    work();
  } catch (const Error& error) {
    if (!may_fall_back_ || backends::capabilities(backend_->name()).on_host) throw;
    reporter_.note(fmt::format("{} failed, so cpu takes over: {}", backend_->name(), error.what()));
    engine_.reset();
    backend_ = backends::open({"cpu"});
    engine_ = backend_->load_graph(graph_);
    work();
  }
}

template <class T>
void GraphRunner::run(graph::ImageView<const T> input, graph::ImageView<T> output,
                      const Progress& progress) {
  const Stopwatch watch;
  with_fallback([&] { graph::run(*engine_, graph_, input, output, engine_->limits(), progress); });
  seconds_ += watch.seconds();
}

template void GraphRunner::run(graph::ImageView<const float>, graph::ImageView<float>,
                               const Progress&);
template void GraphRunner::run(graph::ImageView<const std::uint8_t>, graph::ImageView<std::uint8_t>,
                               const Progress&);

std::pair<Index, Index> output_sides(const graph::Graph& graph, Index width, Index height) {
  try {
    const graph::PlannedPlane last = graph::make_plan(graph, width, height).planes.back();
    return {last.width, last.height};
  } catch (const Error& error) {
    const int multiple = mlp::size_multiple(graph).value_or(1);
    if (width % multiple == 0 && height % multiple == 0) throw;
    throw Error(fmt::format("{}; it takes multiples of {}", error.what(), multiple));
  }
}

BatchSizes::BatchSizes(const mlp::GraphModel& model, std::span<const Index> shape)
    : input(model.input.size(shape)), output{input.count, model.outputs()} {
  if (input.channels != model.inputs()) {
    throw Error(fmt::format("the array has {} channels along the axes {}, but the network takes {}",
                            input.channels, model.input.axes(), model.inputs()));
  }
  std::tie(output.width, output.height) = output_sides(model.graph, input.width, input.height);
  require_memory(
      4.0 * double(output.count * output.channels) * double(output.width * output.height),
      "the network's output");
}

backends::Job BatchSizes::job(const mlp::GraphModel& model) const {
  if (!model.takes_rows())
    return backends::Job::graph(model.graph, input.width, input.height, input.count);
  return backends::Job::graph(model.graph, table_width, input.count / table_width + 1);
}

void run_batch(GraphRunner& runner, const mlp::GraphModel& model, const BatchSizes& sizes,
               const float* input, float* output, const Progress& progress) {
  if (model.takes_rows()) return run_graph_rows(runner, sizes, input, output, progress);
  for (Index item = 0; item < sizes.input.count; ++item) {
    const Progress report = progress_of_part(progress, item, sizes.input.count);
    runner.run(model.input.view(input, sizes.input, item),
               model.output.view(output, sizes.output, item), report);
    if (report) report(1, 1);
  }
}

ColourImage run_picture(GraphRunner& runner, MatrixView<const Rgb> picture,
                        const Progress& progress) {
  const auto [width, height] = output_sides(runner.graph(), picture.columns(), picture.rows());
  require_memory(3.0 * double(width) * double(height), "the network's output");
  ColourImage result(height, width);
  using Byte = std::uint8_t;
  runner.run(
      graph::ImageView<const Byte>::interleaved(reinterpret_cast<const Byte*>(picture.data()), 3,
                                                picture.columns(), picture.rows()),
      graph::ImageView<Byte>::interleaved(reinterpret_cast<Byte*>(result.values().data()), 3, width,
                                          height),
      progress);
  return result;
}

bool gives_grey(const mlp::GraphModel& model, bool input_is_grey) {
  return model.page || (model.outputs() == 1 && (input_is_grey || model.inputs() > 1));
}

std::pair<Index, Index> typical_sides(const mlp::GraphModel& model, Index rows) {
  if (model.takes_rows()) return {std::min(rows, table_width), divide_up(rows, table_width)};
  const int multiple = mlp::size_multiple(model.graph).value_or(1);
  return {model.width > 0 ? model.width : round_up(1920, multiple),
          model.height > 0 ? model.height : round_up(1080, multiple)};
}

}  // namespace texelnet::jobs
