#include "jobs/network_run.h"

#include "backends/request_settings.h"
#include "io/file/outputs.h"
#include "io/image/image.h"
#include "io/image/video.h"
#include "io/model/foreign_models.h"
#include "io/table/npy.h"
#include "io/table/table_examples.h"
#include "jobs/picture_run.h"
#include "jobs/settings.h"
#include "mlp/picture_graph.h"
#include "mlp/tiling.h"

namespace texelnet::jobs {
namespace {

/// A classifier's table starts with the likeliest class.
void write_predictions(const io::Path& path, const Matrix<float>& outputs, const io::Names& names) {
  if (names.classes.empty()) return io::write_table(path, outputs, names.outputs);
  std::vector<std::string> header = names.classes;
  header.insert(header.begin(), "class");
  std::vector<std::string_view> labels(outputs.rows());
  for (Index row = 0; row < outputs.rows(); ++row) {
    const std::span values = outputs.row(row);
    labels[row] = names.classes[std::ranges::max_element(values) - values.begin()];
  }
  io::write_table(path, outputs, header, labels);
}

data::Table read_rows_to_run(const RunSettings& settings, Reporter& reporter) {
  io::require_table_extension(settings.output);
  io::check_outputs({settings.data, settings.model.file}, {settings.output});
  data::Table table = io::read_table(settings.data, settings.format);
  reporter.notes(table.notes);
  reporter.account(table.account);
  return table;
}

RunResult run_layers(const io::MlpModel& model, const RunSettings& settings, Reporter& reporter) {
  const Matrix<float> rows =
      io::model_inputs(read_rows_to_run(settings, reporter), model, settings.ignored);
  std::shared_ptr<mlp::Backend> backend;
  std::unique_ptr<mlp::RowEngine> engine;
  backend = backends::open(settings.request, backends::Job::rows(model.network, rows.rows()),
                           [&](mlp::Backend& opened) { engine = opened.load(model.network); });
  Matrix<float> outputs(rows.rows(), model.network.outputs());
  const Stopwatch watch;
  mlp::run_rows(*engine, rows, outputs, reporter.progress("running"));
  const double seconds = watch.seconds();
  write_predictions(settings.output, outputs, model.names);
  return {backend, engine->method(), seconds, "rows", outputs.rows(), outputs.columns()};
}

/// A network that fills missing values in gets NaN for them.
Matrix<float> graph_inputs(const data::Table& table, const mlp::GraphModel& model,
                           const std::vector<std::string>& ignored) {
  const std::vector<Index> columns = io::model_columns(table, model.names, model.inputs(), ignored);
  const auto fills = [](const graph::Pass& pass) {
    return std::ranges::count(pass.steps, graph::Function::fill_missing, &graph::Step::function) >
           0;
  };
  if (std::ranges::none_of(model.graph.passes(), fills)) return table.numbers(columns);
  Matrix<float> rows(table.rows(), std::ssize(columns));
  for (Index y = 0; y < rows.rows(); ++y) {
    for (Index x = 0; x < rows.columns(); ++x) {
      rows(y, x) = table.values(y, columns[x]);
      if (!std::isfinite(rows(y, x)) && !table.is_missing(y, columns[x]))
        throw table.bad_cell(y, columns[x]);
    }
  }
  return rows;
}

RunResult run_on_table(const mlp::GraphModel& model, const RunSettings& settings,
                       Reporter& reporter) {
  const Matrix<float> rows =
      graph_inputs(read_rows_to_run(settings, reporter), model, settings.ignored);
  const BatchSizes sizes(model, std::array{rows.rows(), rows.columns()});
  GraphRunner runner(model.graph, settings.request, sizes.job(model), reporter);
  Matrix<float> outputs(rows.rows(), model.outputs());
  run_batch(runner, model, sizes, rows.values().data(), outputs.values().data(),
            reporter.progress("running"));
  write_predictions(settings.output, outputs, model.names);
  return result_of(runner, "rows", {outputs.rows(), outputs.columns(), 0, 0});
}

RunResult run_on_array(const mlp::GraphModel& model, const io::NpyArray& input,
                       const RunSettings& settings, Reporter& reporter) {
  const BatchSizes sizes =
      with_file_context(settings.data, [&] { return BatchSizes(model, input.shape); });
  const mlp::BatchSize& size = sizes.output;
  io::NpyArray output{model.output.shape(size),
                      std::vector<float>(size.count * size.channels * size.width * size.height)};
  GraphRunner runner(model.graph, settings.request, sizes.job(model), reporter);
  run_batch(runner, model, sizes, input.values.data(), output.values.data(),
            reporter.progress("running"));
  io::write_npy(settings.output, output);
  return result_of(runner, "images", size);
}

/// Luma or RGB, from 0 to 1.
io::NpyArray read_image_as_array(const io::Path& path, const mlp::GraphModel& model) {
  if (model.inputs() != 1 && model.inputs() != 3) {
    throw FileError(path, "an image has 1 or 3 channels, and the network takes " +
                              std::to_string(model.inputs()));
  }
  const ColourImage image = io::read_colour(path);
  const mlp::BatchSize size{1, model.inputs(), image.columns(), image.rows()};
  io::NpyArray array{model.input.shape(size), std::vector<float>(image.size() * size.channels)};
  const graph::ImageView<float> view = model.input.view(array.values.data(), size);
  for (Index y = 0; y < size.height; ++y) {
    for (Index x = 0; x < size.width; ++x) {
      const Rgb& rgb = image(y, x);
      for (Index c = 0; c < size.channels; ++c)
        view(c, x, y) = float(size.channels == 3 ? rgb[c] : io::luma(rgb[0], rgb[1], rgb[2])) / 255;
    }
  }
  return array;
}

}  // namespace

void ModelSettings::declare(SettingList& list) {
  list.option("model", file, "The name of a bundled model, or a file: ours, ONNX or PyTorch's")
      .required();
  declare_activations(list, activations);
}

void RunSettings::declare(SettingList& list) {
  model.declare(list);
  list.option("data", data, "A table, an .npy array, an image, a folder of images or a video")
      .required();
  list.option("-o,--output", output, "Where to write the outputs, of the same kind as the data")
      .required();
  list.option("--ignore", ignored, "The columns of a table to leave out, by name or number")
      .comma_separated();
  format.declare(list);
  backends::declare(list, request);
}

RunResult run_network(const RunSettings& settings, Reporter& reporter) {
  io::AnyModel any = io::import_any_model(settings.model.file, settings.model.activations);
  if (const auto* layers = std::get_if<io::MlpModel>(&any))
    return run_layers(*layers, settings, reporter);
  auto& model = std::get<mlp::GraphModel>(any);
  if (model.takes_rows()) return run_on_table(model, settings, reporter);

  if (!settings.ignored.empty())
    throw UsageError("--ignore is for tables, and this network takes images");
  if (is_directory(io::Path(settings.data))) return run_on_folder(model, settings, reporter);
  io::check_outputs({settings.data, settings.model.file}, {settings.output});
  if (io::looks_like_npy(io::read_unzipped(settings.data, 0, 16))) {
    io::require_extension(settings.output, {".npy"});
    return run_on_array(model, io::read_npy(settings.data), settings, reporter);
  }
  if (io::extension(settings.output) == ".npy") {
    model.graph = mlp::any_size_graph(model.graph);
    return run_on_array(model, read_image_as_array(settings.data, model), settings, reporter);
  }
  if (io::is_recording_name(settings.output)) return run_on_video(model, settings, reporter);
  return run_on_image(model, settings, reporter);
}

}  // namespace texelnet::jobs
