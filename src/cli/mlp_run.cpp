#include <fmt/core.h>

#include "command.h"
#include "io/model/foreign_models.h"
#include "io/table/table_examples.h"
#include "mlp/tiling.h"

namespace texelnet::cli {
namespace {

struct MlpRunArguments {
  std::string activations, model, data, output;
  std::vector<std::string> ignored;
  backends::Request request;
};

/// A classifier's table starts with the likeliest class.
void write_outputs(const io::Path& path, const Matrix<float>& outputs, const io::Names& names) {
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

void run_mlp_run(const MlpRunArguments& arguments, Console& console) {
  const Stopwatch total;
  io::require_table_extension(arguments.output);
  check_outputs({arguments.data}, {arguments.output});
  const io::MlpModel model = io::import_model(arguments.model, arguments.activations);
  const Matrix<float> rows =
      io::model_inputs(io::read_table(arguments.data), model, arguments.ignored);

  const auto backend =
      backends::open(arguments.request, backends::Job::rows(model.network, rows.rows()));
  const auto engine = backend->load(model.network);
  Matrix<float> outputs(rows.rows(), model.network.outputs());
  const Stopwatch watch;
  mlp::run_rows(*engine, rows, outputs, console.progress("running"));
  const double network_seconds = watch.seconds();
  write_outputs(arguments.output, outputs, model.names);

  Json result = describe(*backend);
  result.update({{"method", engine->method()},
                 {"rows", outputs.rows()},
                 {"outputs", outputs.columns()},
                 {"network_seconds", network_seconds},
                 {"seconds", total.seconds()}});
  console.summary(result,
                  fmt::format("{}: {} rows in {:.1f} ms on {}", arguments.output, outputs.rows(),
                              1e3 * network_seconds, describe(*backend, engine->method())));
}

}  // namespace

void add_mlp_run(const Command& parent) {
  const auto [command, arguments] =
      parent.add("run", "Run a network on each row of a table", run_mlp_run);
  command
      .option("model", arguments.model,
              "A bundled model's name, or a file: ours, ONNX or PyTorch's")
      .required();
  command.activations_option(arguments.activations);
  command.option("data", arguments.data, "A table: delimited text, or .npy").required();
  command.option("-o,--output", arguments.output, "The outputs: .csv, .tsv or .npy").required();
  command.option("--ignore", arguments.ignored, "Columns to leave out, by name or number")
      .comma_separated();
  command.backend_options(arguments.request);
}

}  // namespace texelnet::cli
