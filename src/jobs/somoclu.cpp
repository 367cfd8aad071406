#include "jobs/somoclu.h"

#include <fmt/core.h>

#include "backends/backends.h"
#include "core/strings.h"
#include "io/file/outputs.h"
#include "io/table/csv.h"
#include "io/table/esom.h"

namespace texelnet::jobs {
namespace {

float parse_norm(const std::string& given) {
  const std::string name = lower_case(given);
  if (name == "euclidean") return som::euclidean;
  const float power = name.starts_with("norm-") ? io::parse_number(name.substr(5)).value_or(0) : 0;
  if (std::isnan(power) || power < 0.1F || (power > 16 && !std::isinf(power))) {
    throw UsageError(excerpt(given) +
                     " is not euclidean, norm-inf, or norm-P with P from 0.1 to 16");
  }
  return power;
}

som::MapOptions somoclu_options(const Somoclu& call) {
  som::MapOptions options = call.map;
  const som::Grid size = checked_grid(call.columns, call.rows);
  options.grid.width = size.width;
  options.grid.height = size.height;
  options.neighbourhood.cut_off = call.cut_off == 1;
  const float half_side = float(std::min(size.width, size.height)) / 2;
  options.radius.first = call.first_radius > 0 ? call.first_radius : half_side;
  options.radius.last = call.last_radius > 0 ? call.last_radius : 1;
  options.power = parse_norm(call.distance);
  return options;
}

std::string kernel_backend(const std::string& kernel, float power) {
  if (kernel == "1") return "cuda";
  return kernel.empty() && power == som::euclidean ? "auto" : "cpu";
}

}  // namespace

void Somoclu::declare(SettingList& list) {
  const std::vector<std::string> coolings{"linear", "exponential"};
  list.option("input", data, "Dense or sparse rows, or any table that som train reads").required();
  list.option("prefix", prefix, "The start of the outputs' names, before .wts, .bm and .umx")
      .required();
  list.option("-x,--columns", columns, "The number of units across").between(1, max_side);
  list.option("-y,--rows", rows, "The number of units down").between(1, max_side);
  list.option("-e", map.epochs, "The number of epochs").between(0, 1e6);
  list.choice("-g", map.grid.hexagonal, {"rectangular", "hexagonal"}, "The shape of a unit");
  list.choice("-m", map.grid.toroid, {"planar", "toroid"}, "The shape of the map");
  list.choice("-n", map.neighbourhood.bubble, {"gaussian", "bubble"}, "The neighbourhood function");
  list.option("-d", map.neighbourhood.sigma,
              "The standard deviation of the Gaussian, as a share of the radius")
      .between(1e-3, 1e3);
  list.option("-p", cut_off, "With 1, the Gaussian is cut off at the radius").between(0, 1);
  list.option("-r", first_radius, "The first radius; 0 is half the shorter side").between(0, 1e6);
  list.option("-R", last_radius, "The last radius; 0 is one unit").between(0, 1e6);
  list.choice("-t", map.radius.exponential, coolings, "How the radius falls");
  list.option("-l", first_rate, "The first learning rate, which cancels out of a batch update");
  list.option("-L", last_rate, "The last learning rate, which cancels out too");
  list.choice("-T", map.rate.exponential, coolings, "How the learning rate falls, to no effect");
  list.option("-k", kernel, "The kernel: 1 for cuda, 0 or 2 for the CPU (whichever finishes first)")
      .one_of({"0", "1", "2"});
  list.option("-D", distance, "The distance: euclidean or, on the CPU, norm-inf or norm-P");
  list.option("-c", codebook, "A file of the first units (uniform from -0.5 to 0.5)");
  list.option("-s", snapshots,
              "After each epoch, 1 writes PREFIX.N.umx and 2 writes all three files")
      .between(0, 2);
  list.option("-v", verbosity, "The verbosity, which is accepted and ignored; see --quiet")
      .between(0, 2);
  list.option("--seed", map.seed, "The seed of the first units");
  format.declare(list);
}

MapResult run_somoclu(const Somoclu& call, Reporter& reporter) {
  const som::MapOptions options = somoclu_options(call);
  const som::Grid& grid = options.grid;

  const Ranks& ranks = reporter.ranks();
  if (ranks.rank() == 0) io::check_outputs({call.data, call.codebook}, somoclu_files(call.prefix));
  io::Samples samples = SampleSource{call.data, {.format = call.format}}.read(reporter);
  const data::HostRows rows(&samples.rows, ranks);
  som::require_room(grid, rows.width());
  const som::MapTask task{rows.own(),
                          call.codebook.empty()
                              ? som::uniform_start(grid.units(), rows.width(), call.map.seed)
                              : read_codebook(call.codebook, grid, {}, rows.width()),
                          options, &rows};
  const auto backend = backends::open_som(kernel_backend(call.kernel, options.power),
                                          backends::Job::training(task), {}, ranks.local_rank());

  std::vector<som::Match> matches;
  const auto write = [&](const std::string& prefix, const Matrix<float>& units, bool all) {
    if (all)
      matches = ranks.join(backend->search_own(rows, units, options.power), Ranks::To::first);
    if (ranks.rank() > 0) return;
    io::write_umx(prefix + ".umx", grid, som::u_matrix(grid, units, options.power));
    if (!all) return;
    matches = io::with_gaps(matches, samples.gaps);
    io::write_bm(prefix + ".bm", grid, matches);
    io::write_wts(prefix + ".wts", grid, units);
  };
  auto trainer = backend->make_trainer(task);
  for (Index epoch = 1; epoch <= options.epochs && call.snapshots > 0; ++epoch) {
    trainer->step(1);
    write(fmt::format("{}.{}", call.prefix, epoch), trainer->units(), call.snapshots == 2);
  }
  const Matrix<float> units = trainer->finish(reporter.progress("training"));
  trainer.reset();
  write(call.prefix, units, true);
  return {*backend, grid, rows.count(), rows.width(), som::quality(grid, matches)};
}

}  // namespace texelnet::jobs
