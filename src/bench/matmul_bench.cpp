#include "bench/matmul_bench.h"

#include <fmt/core.h>

#include "bench/random_rows.h"
#include "core/error.h"
#include "mlp/cpu_backend.h"
#include "mlp/reference.h"

namespace texelnet::bench {
namespace {

using mlp::ProductMethod;

struct Path {
  const char *label, *backend;
  ProductMethod method = ProductMethod::own;
};

constexpr std::array<Path, 7> paths{{{"gl-passes", "gl-passes"},
                                     {"gl-compute", "gl-compute"},
                                     {"cuda", "cuda"},
                                     {"cublas fp32", "cuda", ProductMethod::blas_fp32},
                                     {"cublas tf32", "cuda", ProductMethod::blas_tf32},
                                     {"cublas fp16", "cuda", ProductMethod::blas_fp16},
                                     {"cpu", "cpu"}}};

/// The largest error, relative to Σ|w·x|, in some columns of the result; the last is among them.
double sampled_error(const mlp::Network& layer, MatrixView<const float> vectors,
                     MatrixView<const float> results) {
  const Index count =
      std::min(vectors.rows(), std::max<Index>(3, 20'000'000 / layer.weight_count()));
  Matrix<float> inputs(count, vectors.columns());
  Matrix<float> outputs(count, results.columns());
  for (Index i = 0; i < count; ++i) {
    const Index row = i == 0 ? vectors.rows() - 1 : shuffled(i, vectors.rows(), 1);
    std::ranges::copy(vectors.row(row), inputs.row(i).begin());
    std::ranges::copy(results.row(row), outputs.row(i).begin());
  }
  return mlp::reference::largest_error(outputs, mlp::reference::run(layer, inputs));
}

/// How many vectors the engine takes in `budget` seconds, from `fewest` up.
Index affordable_vectors(mlp::RowEngine& engine, const Clock& clock,
                         MatrixView<const float> vectors, Index fewest, double budget) {
  const Index most = std::min(vectors.rows(), engine.max_rows());
  Index count = std::min(most, fewest);
  for (bool warm = false; count < most; warm = true) {
    engine.upload(vectors.row_range(0, count));
    const double seconds = clock([&] { engine.run(); });
    if (!warm) continue;  // The first run may compile a shader.
    if (seconds > budget / 4) break;
    count = std::min(most, count * (seconds < budget / 32 ? 8 : 2));
  }
  return count;
}

void time_cell(Report& report, const Path& path, const mlp::Network& layer,
               const Matrix<float>& all_vectors, const Options& options, Json& row) {
  // Around its product, gl-passes rearranges rows into textures and back; that is left out.
  std::unique_ptr<mlp::Backend> backend;
  double in_product = 0;
  backends::Request request{path.backend};
  request.passes.around_stage = [&](mlp_gl::Stage stage, const Work& work) {
    const bool counts = stage == mlp_gl::Stage::product || stage == mlp_gl::Stage::activation;
    if (!counts) return work();
    in_product += backend->time(work);
  };
  backend = report.open(request);
  if (!backend) return;
  const Clock clock = [&](const Work& work) {
    if (request.name != "gl-passes") return backend->time(work);
    in_product = 0;
    work();
    return in_product;
  };

  const auto engine = backend->load_product(layer.layers()[0].weights, path.method);
  const Index fewest = Index{128} * (request.name == "cpu" ? cpu_threads() : 1);  // a block each
  const Index count =
      affordable_vectors(*engine, clock_of(*backend), all_vectors, fewest, options.budget);
  const MatrixView<const float> vectors = all_vectors.view().row_range(0, count);
  const double scale = double(all_vectors.rows()) / double(count);
  Matrix<float> results(count, layer.outputs(), NAN);
  const auto upload = [&] { backend->time([&] { engine->upload(vectors); }); };
  upload();
  engine->run();
  engine->download(results);

  const bool rounds =
      path.method == ProductMethod::blas_tf32 || path.method == ProductMethod::blas_fp16;
  if (report.check(row, sampled_error(layer, vectors, results),
                   rounds ? mlp::Precision::fp16 : mlp::Precision::fp32)) {
    row["upload_seconds"] = scale * wall_clock(upload);
    row["download_seconds"] = scale * wall_clock([&] { engine->download(results); });
    Timing timing = measure(
        clock, [&] { engine->run(); }, options.budget);
    timing.median *= scale;
    add_timing(row, timing);
    row["gflops"] =
        2e-9 * double(layer.weight_count()) * double(all_vectors.rows()) / timing.median;
  }
  if (scale > 1) {
    row["scaled_from"] = count;
    report.add_note(
        "\"from n\" is the n that fitted the budget or the memory; its times are scaled up.");
  }
  report.add_row(row);
}

}  // namespace

std::vector<ProductShape> default_product_shapes() {
  std::vector<ProductShape> shapes;
  for (Index side = 64; side <= 8192; side *= 2) shapes.push_back({side, side, side});
  shapes.insert(shapes.end(),
                {{30, 41, 1'780'992}, {127, 253, 509}, {1001, 999, 1003}, {3, 20'001, 77}});
  return shapes;
}

Report bench_matmul(const std::vector<ProductShape>& shapes, const Options& options) {
  Report report("W (m x k) times X (k x n)",
                {{"shape", "m x k x n"},
                 {"path", "path"},
                 {"seconds", "ms", "{:.4g}", 1e3},
                 {"spread", "spread", "{:.1f}%", 100},
                 {"gflops", "GFLOP/s", "{:.5g}"},
                 {"error", "error", "{:.1e}"},
                 {"upload_seconds", "X up, ms", "{:.2f}", 1e3},
                 {"download_seconds", "result down, ms", "{:.2f}", 1e3},
                 {"scaled_from", "from n", "{:.0f}"}});
  render::Chart squares{"Square products", "side", "GFLOP/s"};
  render::Chart others{"Other shapes", "m x k x n", "GFLOP/s", false};
  for (const auto& [m, k, n] : shapes) {
    if (std::max({m * k, k * n, m * n}) > Index{1} << 30) {
      throw UsageError("a matrix may have 2^30 elements at most");
    }
    const std::string shape = fmt::format("{}x{}x{}", m, k, n);
    const mlp::Network layer = mlp::product_network(random_rows(m, k, options.seed));
    const Matrix<float> vectors = random_rows(n, k, options.seed + 1);
    for (const Path& path : paths) {
      if (!options.wants(path.label)) continue;
      Json row{{"shape", shape},         {"m", m}, {"k", k}, {"n", n}, {"path", path.label},
               {"backend", path.backend}};
      try {
        time_cell(report, path, layer, vectors, options, row);
      } catch (const Unavailable& error) {
        report.add_note(fmt::format("Skipped: {}.", error.what()));
      }
      const bool square = m == k && k == n;
      if (!row.contains("gflops")) continue;
      (square ? squares : others)
          .add(path.label, square ? std::to_string(n) : shape, row["gflops"]);
    }
  }
  report.add_chart(squares);
  report.add_chart(others);
  return report;
}

}  // namespace texelnet::bench
