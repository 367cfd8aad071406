#include <fmt/format.h>

#include <charconv>

#include "bench/book_bench.h"
#include "bench/gng_bench.h"
#include "bench/kohonen_bench.h"
#include "bench/matmul_bench.h"
#include "bench/network_bench.h"
#include "bench/som_bench.h"
#include "bench/view_bench.h"
#include "bench/widths_bench.h"
#include "command.h"
#include "core/error.h"
#include "core/strings.h"
#include "io/cloud/frames.h"
#include "io/file/bundled.h"
#include "io/image/image.h"
#include "io/model/model_file.h"
#include "som_options.h"

namespace texelnet::cli {
namespace {

struct BenchArguments {
  bench::Options options;
  std::string csv, plot;
  std::vector<Index> widths;
  std::string page, model = "paper";
  std::vector<std::string> shapes;
  Index rows = 1'000'000;
  std::string data, size = "50x50", mnist, fashion, shape, frames;
  bench::GasSizes gas;
  bench::ViewSizes view;
  Index epochs = 10, pages = 500;

  GreyImage read_page() const {
    return (page.empty() ? io::decode_page(io::bundled_page()) : io::read_page(page)).grey;
  }
};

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

bench::Report extract(const BenchArguments& arguments) {
  return bench::bench_extract(io::read_image_model(arguments.model), arguments.read_page(),
                              arguments.options);
}

bench::Report book(const BenchArguments& arguments) {
  const std::string file =
      arguments.page.empty() ? std::string(io::bundled_page()) : io::read_file(arguments.page);
  return bench::bench_book(io::read_image_model(arguments.model), file, arguments.pages,
                           arguments.options);
}

bench::Report mlp(const BenchArguments& arguments) {
  std::vector<std::vector<Index>> shapes;
  shapes.reserve(arguments.shapes.size());
  for (const std::string& text : arguments.shapes) shapes.push_back(parse_shape(text, 2));
  if (shapes.empty()) shapes = {{16, 64, 64, 3}, {64, 128, 128, 10}, {784, 256, 10}};
  return bench::bench_mlp(shapes, arguments.rows, arguments.options);
}

bench::Report matmul(const BenchArguments& arguments) {
  std::vector<bench::ProductShape> shapes;
  for (const std::string& text : arguments.shapes) {
    std::vector<Index> sizes = parse_shape(text, 1);
    if (sizes.size() == 1) sizes.resize(3, sizes[0]);
    if (sizes.size() != 3) throw UsageError(excerpt(text) + " is neither a side nor MxKxN");
    shapes.push_back({sizes[0], sizes[1], sizes[2]});
  }
  return bench::bench_matmul(shapes.empty() ? bench::default_product_shapes() : shapes,
                             arguments.options);
}

bench::Report widths(const BenchArguments& arguments) {
  return bench::bench_widths(io::read_image_model("paper"), arguments.read_page(), arguments.widths,
                             arguments.options);
}

bench::Report maps(const BenchArguments& arguments) {
  std::vector<bench::MapWork> works;
  if (!arguments.data.empty()) {
    works.push_back({io::read_samples(arguments.data, {}).rows, jobs::parse_size(arguments.size)});
  }
  std::vector<std::string> shapes = arguments.shapes;
  if (shapes.empty() && works.empty()) shapes = {"60000x784x50x50", "4000000x32x32x32"};
  for (const std::string& text : shapes) {
    const std::vector<Index> sizes = parse_shape(text, 4);
    works.push_back({bench::gaussian_mixture(sizes[0], sizes[1], arguments.options.seed),
                     jobs::parse_size(fmt::format("{}x{}", sizes[2], sizes[3]))});
  }
  return bench::bench_som(works, arguments.epochs, arguments.options);
}

bench::Report kohonen(const BenchArguments& arguments) {
  const io::Path debian = "/usr/share/datasets/fashion-mnist";
  if (!arguments.mnist.empty() || !arguments.fashion.empty()) {
    return bench::bench_kohonen(arguments.mnist, arguments.fashion, arguments.options);
  }
  if (!exists(debian)) throw Error("give --mnist or --fashion, or install dataset-fashion-mnist");
  return bench::bench_kohonen({}, debian, arguments.options);
}

bench::Report gas(const BenchArguments& arguments) {
  backends::allow_many_host_threads();
  bench::GasInputs inputs;
  if (!arguments.data.empty()) inputs.cloud = io::read_cloud(arguments.data, {});
  if (!arguments.shape.empty()) inputs.shape = io::read_cloud(arguments.shape, {});
  if (!arguments.frames.empty()) {
    const auto source = io::open_frames(arguments.frames, {});
    while (std::optional<gng::Cloud> frame = source->next()) {
      if (!frame->points.empty()) inputs.frames.push_back(*std::move(frame));
    }
  }
  return bench::bench_gng(std::move(inputs), arguments.gas, arguments.options);
}

bench::Report view(const BenchArguments& arguments) {
  return bench::bench_view(arguments.view, arguments.options);
}

template <bench::Report (*Benchmark)(const BenchArguments&)>
void run_bench(const BenchArguments& arguments, Console& console) {
  if (!arguments.plot.empty()) render::picture_format(arguments.plot);
  check_outputs({arguments.page, arguments.data}, {arguments.csv, arguments.plot});
  const bench::Report report = Benchmark(arguments);
  if (report.is_empty()) throw Error("nothing was timed: no path that was asked for runs here");
  console.result(report.json(), report.text());
  if (!arguments.csv.empty()) io::write_file(arguments.csv, report.csv());
  if (!arguments.plot.empty() && !report.charts().empty()) {
    io::write_file(arguments.plot,
                   render::draw_charts(report.charts(), render::picture_format(arguments.plot)));
  }
  if (!report.failures().empty()) {
    throw Error(fmt::format("{}", fmt::join(report.failures(), "; ")));
  }
}

template <bench::Report (*Benchmark)(const BenchArguments&)>
auto add(const Command& parent, const std::string& name, const std::string& help) {
  const auto added = parent.add(name, help, run_bench<Benchmark>);
  const auto& [command, arguments] = added;
  command.option("--budget", arguments.options.budget, "Seconds for one measurement")
      .between(0, 3600);
  command.option("--csv", arguments.csv, "Also write the table to this file");
  command.option("--plot", arguments.plot, "Also draw a chart: .svg or .png");
  return added;
}

void add_only(const Command& command, bench::Options& options) {
  command.option("--only", options.only, "Paths whose names start with these, such as cuda,gl")
      .comma_separated();
}

void add_networks(const Command& parent) {
  {
    const auto [command, arguments] =
        add<matmul>(parent, "matmul", "One matrix product on shaders, CUDA, cuBLAS and the CPU");
    command
        .option("--shape", arguments.shapes,
                "Sides, or shapes such as 30x41x1000 (twelve usual ones)")
        .comma_separated();
    command.option("--seed", arguments.options.seed, "For the matrices");
    add_only(command, arguments.options);
  }
  {
    const auto [command, arguments] =
        add<widths>(parent, "widths", "The paper's sweep of the width of texture X");
    command.option("page", arguments.page, "An image (the bundled page)");
    command.option("--widths", arguments.widths, "The widths to try (16 to the driver's limit)")
        .comma_separated()
        .between(1, 1 << 20);
  }
  {
    const auto [command, arguments] = add<extract>(parent, "extract", "One page on every back end");
    command.option("page", arguments.page, "An image (the bundled page)");
    command.option("-m,--model", arguments.model, "A bundled model's name, or a file");
    command.pass_options(arguments.options.passes);
    add_only(command, arguments.options);
  }
  {
    const auto [command, arguments] = add<book>(parent, "book", "Many pages, from files to files");
    command.option("page", arguments.page, "An image (the bundled page)");
    command.option("-m,--model", arguments.model = "ink", "A bundled model's name, or a file");
    command.option("--pages", arguments.pages, "Copies of it").between(1, 60'000);
    add_only(command, arguments.options);
  }
  {
    const auto [command, arguments] = add<mlp>(parent, "mlp", "A table on every back end");
    command.option("--shape", arguments.shapes, "Networks such as 16-64-64-3 (three usual ones)")
        .comma_separated();
    command.option("--rows", arguments.rows, "Rows in the table").between(1, 1e8);
    command.option("--seed", arguments.options.seed, "For the weights and the rows");
    add_only(command, arguments.options);
  }
}

void add_learners(const Command& parent) {
  {
    const auto [command, arguments] =
        add<gas>(parent, "gng", "Neural gas: one graph, many streams, tracking and batch mode");
    command.option("--cloud", arguments.data, "For single graphs (a generated surface)");
    command.option("--shape", arguments.shape, "An image for the streams (a ring)");
    command.option("--frames", arguments.frames, "A video or a folder to track (a moving ring)");
    command.option("--nodes", arguments.gas.nodes, "Sizes of single graphs; streams get the first")
        .comma_separated()
        .between(2, 1e6);
    command.option("--streams", arguments.gas.streams, "Numbers of streams")
        .comma_separated()
        .between(1, 4096);
    command.option("--batch-nodes", arguments.gas.batch_nodes, "With ten points each")
        .between(2, gng::most_nodes);
    command.option("--seed", arguments.options.seed, "For the signals");
    add_only(command, arguments.options);
  }
  {
    const auto [command, arguments] =
        add<kohonen>(parent, "kohonen", "The Kohonen paper's figures, with ours beside them");
    command.option("--mnist", arguments.mnist, "The folder of MNIST's four IDX files");
    command.option("--fashion", arguments.fashion, "The same for Fashion-MNIST (Debian's)");
    command.option("--seed", arguments.options.seed, "For the first prototypes");
    add_only(command, arguments.options);
  }
  {
    const auto [command, arguments] = add<maps>(parent, "som", "Batch epochs of a map");
    command.option("data", arguments.data, "A table (mixtures of Gaussians)");
    command.option("--size", arguments.size, "The map for the table");
    command
        .option("--shape", arguments.shapes,
                "Mixtures, as ROWSxCOLUMNSxWIDTHxHEIGHT (two usual ones)")
        .comma_separated();
    command.option("--epochs", arguments.epochs, "In one run").between(1, 1e6);
    command.option("--seed", arguments.options.seed, "For the rows and the start");
    add_only(command, arguments.options);
  }
}

}  // namespace

void add_bench(const Command& parent) {
  add_networks(parent);
  add_learners(parent);
  const auto [command, arguments] = add<view>(parent, "view", "Training while the viewer draws it");
  command.option("--nodes", arguments.view.nodes, "Of the gas").between(2, 1e6);
  command.option("--points", arguments.view.points, "Of its cloud").between(2, 1e8);
  command.option("--side", arguments.view.side, "Of the map").between(1, 1000);
  command.option("--rows", arguments.view.rows, "For the map").between(1, 1e8);
  command.option("--columns", arguments.view.columns, "Of those rows").between(1, 1e4);
  command.option("--epochs", arguments.view.epochs, "On cuda; the CPU takes a hundredth")
      .between(1, 1e6);
  add_only(command, arguments.options);
}

}  // namespace texelnet::cli
