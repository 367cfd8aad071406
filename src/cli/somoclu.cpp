#include <fmt/core.h>

#include "core/strings.h"
#include "io/table/csv.h"
#include "io/table/esom.h"
#include "map_training.h"

namespace texelnet::cli {
namespace {

struct SomocluArguments {
  std::string data, prefix, codebook, kernel;
  std::string grid = "rectangular", topology = "planar", neighbourhood = "gaussian";
  std::string cooling = "linear", rate_cooling = "linear", distance = "euclidean";
  Index columns = 50, rows = 50, epochs = 10, cut_off = 1, snapshots = 0, verbosity = 0;
  float sigma = 0.5F, first_radius = 0, last_radius = 0, first_rate = 0, last_rate = 0;
  std::uint64_t seed = 0;
};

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

som::MapOptions map_options(const SomocluArguments& arguments) {
  som::Grid grid = jobs::checked_grid(arguments.columns, arguments.rows);
  grid.hexagonal = arguments.grid == "hexagonal";
  grid.toroid = arguments.topology == "toroid";
  const float half_side = float(std::min(grid.width, grid.height)) / 2;
  return {.grid = grid,
          .neighbourhood = {arguments.neighbourhood == "bubble", arguments.cut_off == 1,
                            arguments.sigma},
          .radius = {arguments.first_radius > 0 ? arguments.first_radius : half_side,
                     arguments.last_radius > 0 ? arguments.last_radius : 1,
                     arguments.cooling == "exponential"},
          .epochs = arguments.epochs,
          .power = parse_norm(arguments.distance)};
}

std::string backend_name(const std::string& kernel, float power) {
  if (kernel == "1") return "cuda";
  return kernel.empty() && power == som::euclidean ? "auto" : "cpu";
}

void run_somoclu(const SomocluArguments& arguments, Console& console) {
  const Stopwatch total;
  const som::MapOptions options = map_options(arguments);
  const som::Grid& grid = options.grid;

  const Ranks& ranks = console.ranks();
  if (ranks.rank() == 0)
    check_outputs({arguments.data, arguments.codebook}, somoclu_files(arguments.prefix));
  io::Samples samples = read_share(arguments.data, {}, ranks);
  const data::HostRows rows(&samples.rows, ranks);
  som::require_room(grid, rows.width());
  const som::MapTask task{rows.own(),
                          arguments.codebook.empty()
                              ? som::uniform_start(grid.units(), rows.width(), arguments.seed)
                              : read_codebook(arguments.codebook, grid, {}, rows.width()),
                          options, &rows};
  const auto backend = backends::open_som(backend_name(arguments.kernel, options.power),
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
  for (Index epoch = 1; epoch <= options.epochs && arguments.snapshots > 0; ++epoch) {
    trainer->step(1);
    write(fmt::format("{}.{}", arguments.prefix, epoch), trainer->units(),
          arguments.snapshots == 2);
  }
  const Matrix<float> units = trainer->finish(console.progress("training"));
  trainer.reset();
  write(arguments.prefix, units, true);

  for (const std::string& note : samples.notes) console.note(note);
  Json result = describe(*backend);
  result["ranks"] = ranks.count();
  result["rows"] = rows.count();
  const std::string quality = report_quality(grid, matches, result);
  result["seconds"] = total.seconds();
  console.summary(result, fmt::format("{}.wts, .bm and .umx: {} rows on {}; {}", arguments.prefix,
                                      rows.count(), where(*backend, ranks), quality));
}

}  // namespace

void add_somoclu(const Command& parent) {
  const auto [command, arguments] =
      parent.add("somoclu", "Train a map, with somoclu's flags and files", run_somoclu,
                 Command::Runs::on_ranks);
  const std::vector<std::string> coolings{"linear", "exponential"};
  command.option("input", arguments.data, "Dense or sparse rows, or any table of som train")
      .required();
  command.option("prefix", arguments.prefix, "Of the outputs .wts, .bm and .umx").required();
  command.option("-x,--columns", arguments.columns, "Units across").between(1, jobs::max_side);
  command.option("-y,--rows", arguments.rows, "Units down").between(1, jobs::max_side);
  command.option("-e", arguments.epochs, "Epochs").between(0, 1e6);
  command.option("-g", arguments.grid, "The grid").one_of({"rectangular", "hexagonal"});
  command.option("-m", arguments.topology, "The map").one_of({"planar", "toroid"});
  command.option("-n", arguments.neighbourhood, "The neighbourhood").one_of({"gaussian", "bubble"});
  command.option("-d", arguments.sigma, "Sigma, as a share of the radius").between(1e-3, 1e3);
  command.option("-p", arguments.cut_off, "1 cuts the Gaussian off at the radius").between(0, 1);
  command.option("-r", arguments.first_radius, "The first radius (half the shorter side)")
      .between(0, 1e6);
  command.option("-R", arguments.last_radius, "The last radius (1)").between(0, 1e6);
  command.option("-t", arguments.cooling, "How the radius falls").one_of(coolings);
  command.option("-l", arguments.first_rate, "The first rate; it cancels out of a batch update");
  command.option("-L", arguments.last_rate, "The last rate; likewise");
  command.option("-T", arguments.rate_cooling, "How the rate falls; likewise").one_of(coolings);
  command
      .option("-k", arguments.kernel, "1 for cuda, 0 or 2 for the CPU (whichever finishes first)")
      .one_of({"0", "1", "2"});
  command.option("-D", arguments.distance, "euclidean; or, on the CPU, norm-inf or norm-P");
  command.option("-c", arguments.codebook, "The first units (uniform from -0.5 to 0.5)");
  command
      .option("-s", arguments.snapshots, "After each epoch, 1 writes PREFIX.N.umx and 2 all three")
      .between(0, 2);
  command.option("-v", arguments.verbosity, "Accepted; see --quiet").between(0, 2);
  command.option("--seed", arguments.seed, "For the first units");
}

}  // namespace texelnet::cli
