#include "bench/device_checks.h"

#include "bench/gng_bench.h"
#include "bench/graph_check.h"
#include "bench/random_rows.h"
#include "bench/training_bench.h"
#include "io/model/model_file.h"
#include "mlp/reference.h"
#include "mlp/tiling.h"
#include "som/reference.h"

namespace texelnet::bench {
namespace {

mlp::Network two_layers(Index inputs, Index hidden) {
  return mlp::random_network(std::array{inputs, hidden, Index{3}},
                             mlp::parse_activations("tanh,identity"), 1);
}

double table_error(mlp::Backend& backend, Index inputs, Index hidden) {
  const mlp::Network network = two_layers(inputs, hidden);
  const Matrix<float> rows = random_rows(300, inputs, 2);
  Matrix<float> outputs(rows.rows(), network.outputs(), NAN);
  mlp::run_rows(*backend.load(network), rows, outputs);
  return mlp::reference::largest_error(outputs, mlp::reference::run(network, rows));
}

double paper_error(mlp::Backend& backend) {
  const mlp::ImageModel model = io::read_image_model("paper");
  GreyImage page(70, 90);
  Random random(3);
  std::ranges::generate(page.values(), [&] { return std::uint8_t(random.bits()); });
  GreyImage mask(70, 90);
  Matrix<float> outputs(70, 90, NAN);
  mlp::run_page(*backend.load(model), model, page, {mask, outputs});
  return mlp::reference::largest_error(outputs, mlp::reference::run(model, page, {0, 0, 90, 70}));
}

double graph_error(mlp::Backend& backend, const mlp::GraphModel& model, const GraphCheck& check) {
  const auto engine = backend.load_graph(model.graph);
  std::vector<float> output = check.blank_output();
  check.run(*engine, output);
  return check.error(*engine, output);
}

double map_error(som::Backend& backend) {
  const Matrix<float> rows = random_rows(600, 40, 6);
  const som::MapTask task{
      rows, random_rows(300, 40, 7), {.grid = {20, 15}, .radius = {4, 4}, .epochs = 1}};
  return std::max(som::reference::search_error(rows, task.start,
                                               backend.search(rows, task.start, som::euclidean)),
                  som::reference::relative_error(backend.make_trainer(task)->finish(),
                                                 som::reference::train(task, 0, 1)));
}

}  // namespace

std::vector<DeviceCheck> check_backend(const std::string& name) {
  static const auto ink = std::get<mlp::GraphModel>(io::read_any_model("ink"));
  static const GraphCheck ink_check(ink, 160, 128, 0);
  std::vector<DeviceCheck> checks;
  for (const backends::Path& path : backends::paths()) {
    if (path.request.name != name) continue;
    const auto check = [&](const char* work, double tolerance, const std::function<double()>& run) {
      DeviceCheck& result = checks.emplace_back(DeviceCheck{path.label, work, INFINITY, tolerance});
      try {
        result.error = run();
      } catch (const Error& error) {
        result.failure = error.what();
      }
    };
    const auto open = [&] { return backends::open(path.request); };
    const mlp::Precision precision = path.request.precision;
    const double tolerance = mlp::reference::tolerance(precision);
    check("a small table network", tolerance, [&] { return table_error(*open(), 16, 32); });
    check("a wide table network", tolerance, [&] { return table_error(*open(), 200, 128); });
    check("the model paper", tolerance, [&] { return paper_error(*open()); });
    check("the model ink", GraphCheck::tolerance(precision),
          [&] { return graph_error(*open(), ink, ink_check); });
    if (!backends::capabilities(name).trains) continue;
    check("training a network", gradient_tolerance(precision), [&] {
      return gradient_error(*open(), {8, 16, 3}, 64);
    });
    if (precision != mlp::Precision::fp32) continue;
    check("a map", 2e-5, [&] { return map_error(*backends::open_som(name)); });
    check("neural gas", 1e-5,
          [&] { return reference_error(*backends::open_gng(name), gng::Search::indexed); });
  }
  return checks;
}

}  // namespace texelnet::bench
