#include "bench/catalogue.h"

#include <fmt/format.h>

#include <charconv>

#include "backends/request_settings.h"
#include "bench/book_bench.h"
#include "bench/kohonen_bench.h"
#include "bench/matmul_bench.h"
#include "bench/network_bench.h"
#include "bench/som_bench.h"
#include "bench/training_bench.h"
#include "bench/widths_bench.h"
#include "core/strings.h"
#include "io/cloud/frames.h"
#include "io/file/bundled.h"
#include "io/file/outputs.h"
#include "io/image/image.h"
#include "io/model/foreign_models.h"
#include "io/table/samples.h"
#include "jobs/graph_job.h"
#include "jobs/settings.h"
#include "mlp/picture_graph.h"

namespace texelnet::bench {
namespace {

GreyImage read_page(const Request& request) {
  return (request.page.empty() ? io::decode_page(io::bundled_page()) : io::read_page(request.page))
      .grey;
}

/// Reads "16-64-3" or "30x41x1000".
std::vector<Index> parse_shape(std::string_view text, std::size_t fewest) {
  std::vector<Index> sizes;
  for (const std::string_view word : split(text, "-xX")) {
    const char* end = word.data() + word.size();
    if (std::from_chars(word.data(), end, sizes.emplace_back()).ptr != end || sizes.back() < 1 ||
        sizes.back() > 100'000'000) {
      sizes.clear();
      break;
    }
  }
  if (sizes.size() < fewest)
    throw UsageError(fmt::format("{} is no shape; see --help", excerpt(text)));
  return sizes;
}

Report measure_extract(const Request& request) {
  const GreyImage page = read_page(request);
  io::AnyModel model = io::read_any_model(request.model);
  auto* graph = std::get_if<mlp::GraphModel>(&model);
  if (graph == nullptr)
    return bench_extract(io::read_image_model(request.model), page, request.options);
  graph->graph = mlp::any_size_graph(graph->graph);
  return bench_graph(*graph, page.columns(), page.rows(), request.options);
}

Report measure_network(const Request& request) {
  const io::AnyModel model =
      io::import_any_model(request.network.file, request.network.activations);
  if (const auto* layers = std::get_if<io::MlpModel>(&model)) {
    if (!request.size.empty()) throw UsageError("--size is for image networks; use --rows");
    return bench_layers(layers->network, request.rows, request.options);
  }
  const auto& graph = std::get<mlp::GraphModel>(model);
  const auto [width, height] = request.size.empty() ? jobs::typical_sides(graph, request.rows)
                                                    : jobs::parse_sides(request.size);
  return bench_graph(graph, width, height, request.options);
}

Report measure_book(const Request& request) {
  return bench_book(extract::read_page_model(request.model), request.page, request.pages,
                    request.options);
}

std::vector<std::vector<Index>> network_shapes(const Request& request, const char* third) {
  std::vector<std::string> texts = request.shapes;
  if (texts.empty()) texts = {"16-64-64-3", "64-128-128-10", third};
  std::vector<std::vector<Index>> shapes;
  shapes.reserve(texts.size());
  for (const std::string& text : texts) shapes.push_back(parse_shape(text, 2));
  return shapes;
}

Report measure_mlp(const Request& request) {
  return bench_mlp(network_shapes(request, "784-256-10"), request.rows, request.options);
}

Report measure_training(const Request& request) {
  return bench_training(network_shapes(request, "96-64-64-1"), request.batches, request.options);
}

Report measure_matmul(const Request& request) {
  std::vector<ProductShape> shapes;
  for (const std::string& text : request.shapes) {
    std::vector<Index> sizes = parse_shape(text, 1);
    if (sizes.size() == 1) sizes.resize(3, sizes[0]);
    if (sizes.size() != 3) throw UsageError(excerpt(text) + " is neither a side nor MxKxN");
    shapes.push_back({sizes[0], sizes[1], sizes[2]});
  }
  return bench_matmul(shapes.empty() ? default_product_shapes() : shapes, request.options);
}

Report measure_widths(const Request& request) {
  return bench_widths(io::read_image_model("paper"), read_page(request), request.widths,
                      request.options);
}

Report measure_maps(const Request& request) {
  std::vector<MapWork> works;
  if (!request.data.empty()) {
    works.push_back({io::read_samples(request.data, {}).rows, jobs::parse_size(request.size)});
  }
  std::vector<std::string> shapes = request.shapes;
  if (shapes.empty() && works.empty()) shapes = {"60000x784x50x50", "4000000x32x32x32"};
  for (const std::string& text : shapes) {
    const std::vector<Index> sizes = parse_shape(text, 4);
    works.push_back({gaussian_mixture(sizes[0], sizes[1], request.options.seed),
                     jobs::parse_size(fmt::format("{}x{}", sizes[2], sizes[3]))});
  }
  return bench_som(works, request.epochs, request.options);
}

Report measure_kohonen(const Request& request) {
  const io::Path debian = "/usr/share/datasets/fashion-mnist";
  if (!request.mnist.empty() || !request.fashion.empty()) {
    return bench_kohonen(request.mnist, request.fashion, request.options);
  }
  if (!exists(debian)) throw Error("give --mnist or --fashion, or install dataset-fashion-mnist");
  return bench_kohonen({}, debian, request.options);
}

Report measure_gas(const Request& request) {
  backends::allow_many_host_threads();
  GasInputs inputs;
  if (!request.data.empty()) inputs.cloud = io::read_cloud(request.data, {});
  if (!request.shape.empty()) inputs.shape = io::read_cloud(request.shape, {});
  if (!request.frames.empty()) {
    const auto source = io::open_frames(request.frames, {});
    while (std::optional<gng::Cloud> frame = source->next()) {
      if (!frame->points.empty()) inputs.frames.push_back(*std::move(frame));
    }
  }
  return bench_gng(std::move(inputs), request.gas, request.options);
}

Report measure_view(const Request& request) { return bench_view(request.view, request.options); }

void declare_only(SettingList& list, Request& request) {
  list.option("--only", request.options.only,
              "Time only the paths whose names start with one of these, such as cuda,gl")
      .comma_separated();
}

void declare_seed_and_only(SettingList& list, Request& request) {
  list.option("--seed", request.options.seed, "The seed of all that is generated");
  declare_only(list, request);
}

void declare_page(SettingList& list, Request& request) {
  list.option("page", request.page, "The image to use (the bundled page)");
}

void declare_model(SettingList& list, Request& request) {
  list.option("-m,--model", request.model, "The name of a bundled model, or a model file");
}

void declare_matmul(SettingList& list, Request& request) {
  list.option("--shape", request.shapes,
              "The sides of square matrices, or shapes such as 30x41x1000 (twelve common ones)")
      .comma_separated();
  declare_seed_and_only(list, request);
}

void declare_widths(SettingList& list, Request& request) {
  declare_page(list, request);
  list.option("--widths", request.widths, "The widths to try (16 to the driver's limit)")
      .comma_separated()
      .between(1, 1 << 20);
}

void declare_extract(SettingList& list, Request& request) {
  declare_page(list, request);
  declare_model(list, request);
  backends::declare(list, request.options.passes);
  declare_only(list, request);
}

void declare_book(SettingList& list, Request& request) {
  request.model = "ink";
  list.option("page", request.page, "A page to copy, or a PDF or TIFF of many (the bundled page)");
  declare_model(list, request);
  list.option("--pages", request.pages, "The number of copies of a single page").between(1, 60'000);
  declare_only(list, request);
}

void declare_shapes(SettingList& list, Request& request) {
  list.option("--shape", request.shapes,
              "The networks to time, such as 16-64-64-3 (three common ones)")
      .comma_separated();
}

void declare_training(SettingList& list, Request& request) {
  declare_shapes(list, request);
  list.option("--batch-size", request.batches, "The sizes of batch to try")
      .comma_separated()
      .between(1, 1 << 20);
  declare_seed_and_only(list, request);
}

void declare_mlp(SettingList& list, Request& request) {
  declare_shapes(list, request);
  list.option("--rows", request.rows, "The number of rows in the table").between(1, 1e8);
  declare_seed_and_only(list, request);
}

void declare_network(SettingList& list, Request& request) {
  request.size.clear();
  request.network.declare(list);
  list.option("--size", request.size,
              "The size of an image network's input (its own, or 1920x1080)");
  list.option("--rows", request.rows, "The number of rows for a table network").between(1, 1e8);
  backends::declare(list, request.options.passes);
  declare_seed_and_only(list, request);
}

void declare_gas(SettingList& list, Request& request) {
  list.option("--cloud", request.data, "The cloud for single graphs (a generated surface)");
  list.option("--shape", request.shape, "The image that the streams learn (a ring)");
  list.option("--frames", request.frames, "A video or a folder to track (a moving ring)");
  list.option("--nodes", request.gas.nodes, "The sizes of single graphs; streams get the first")
      .comma_separated()
      .between(2, 1e6);
  list.option("--streams", request.gas.streams, "The numbers of streams to try")
      .comma_separated()
      .between(1, 4096);
  list.option("--batch-nodes", request.gas.batch_nodes,
              "The nodes of batch mode, which get ten points each")
      .between(2, gng::most_nodes);
  declare_seed_and_only(list, request);
}

void declare_kohonen(SettingList& list, Request& request) {
  list.option("--mnist", request.mnist, "The folder of MNIST's four IDX files");
  list.option("--fashion", request.fashion,
              "The folder of Fashion-MNIST's four IDX files (Debian's)");
  declare_seed_and_only(list, request);
}

void declare_maps(SettingList& list, Request& request) {
  list.option("data", request.data, "The table to learn (mixtures of Gaussians)");
  list.option("--size", request.size, "The size of the map for the table");
  list.option("--shape", request.shapes,
              "The mixtures and their maps, as ROWSxCOLUMNSxWIDTHxHEIGHT (two common ones)")
      .comma_separated();
  list.option("--epochs", request.epochs, "The epochs in one run").between(1, 1e6);
  declare_seed_and_only(list, request);
}

void declare_view(SettingList& list, Request& request) {
  list.option("--nodes", request.view.nodes, "The nodes of the gas").between(2, 1e6);
  list.option("--points", request.view.points, "The points of the gas's cloud").between(2, 1e8);
  list.option("--side", request.view.side, "The units along a side of the map").between(1, 1000);
  list.option("--rows", request.view.rows, "The rows that the map learns").between(1, 1e8);
  list.option("--columns", request.view.columns, "The columns of those rows").between(1, 1e4);
  list.option("--epochs", request.view.epochs,
              "The map's epochs on cuda; the CPU does a hundredth as many")
      .between(1, 1e6);
  declare_only(list, request);
}

}  // namespace

void Benchmark::declare(SettingList& list, Request& request) const {
  list.option("--budget", request.options.budget, "The seconds to spend on one measurement")
      .between(0, 3600);
  list.option("--csv", request.csv, "Also write the table to this file");
  list.option("--plot", request.plot, "Also draw a chart into this .svg or .png");
  declare_own(list, request);
}

Report Benchmark::run(const Request& request) const {
  if (!request.plot.empty()) render::picture_format(request.plot);
  io::check_outputs({request.page, request.data, request.network.file},
                    {request.csv, request.plot});
  Report report = measure(request);
  if (report.is_empty()) throw Error("nothing was timed: no path that was asked for runs here");
  if (!request.csv.empty()) io::write_file(request.csv, report.csv());
  if (!request.plot.empty() && !report.charts().empty()) {
    io::write_file(request.plot,
                   render::draw_charts(report.charts(), render::picture_format(request.plot)));
  }
  return report;
}

std::span<const Benchmark> benchmarks() {
  static const std::vector<Benchmark> all{
      {"matmul", "Time one matrix product on shaders, CUDA, cuBLAS and the CPU", declare_matmul,
       measure_matmul},
      {"widths", "Repeat the paper's sweep of the width of texture X", declare_widths,
       measure_widths},
      {"extract", "Time one page on every back end", declare_extract, measure_extract},
      {"book", "Time many pages, from files to files", declare_book, measure_book},
      {"mlp", "Time a table on every back end", declare_mlp, measure_mlp},
      {"train", "Time the steps of training a network", declare_training, measure_training},
      {"network", "Time your own network on every back end", declare_network, measure_network},
      {"gng", "Time neural gas: one graph, many streams, tracking and batch mode", declare_gas,
       measure_gas},
      {"kohonen", "Set our figures beside those of the Kohonen paper", declare_kohonen,
       measure_kohonen},
      {"som", "Time the batch epochs of a map", declare_maps, measure_maps},
      {"view", "Time training while the viewer draws it", declare_view, measure_view}};
  return all;
}

}  // namespace texelnet::bench
