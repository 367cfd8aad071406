#include <fmt/format.h>

#include <numeric>
#include <set>

#include "core/error.h"
#include "gng/cpu_backend.h"
#include "gng/fitting.h"
#include "gng/tracking.h"
#include "gng_options.h"
#include "io/cloud/frames.h"
#include "io/model/gng_file.h"

namespace texelnet::cli {
namespace {

struct GngTrackArguments {
  std::vector<std::string> streams;
  std::string output, graphs = "ply";
  std::vector<Index> devices;
  Index signals = 0;
  GasArguments gas;
};

/// Reads one input, and writes what is learnt from it into a folder.
class FileStream final : public gng::Stream {
 public:
  FileStream(const GngTrackArguments& arguments, std::string input, io::Path folder)
      : arguments_(arguments), input_(std::move(input)), folder_(std::move(folder)) {}

  std::optional<gng::Cloud> next() override {
    return with_file_context(input_, [&] {
      if (!source_) source_ = io::open_frames(input_, arguments_.gas.cloud_options());
      return source_->next();
    });
  }

  void learnt(const gng::Cloud& frame, const gng::Points& points,
              const gng::Model& model) override {
    const gng::Graph& graph = model.graph;
    std::string error;
    std::string inside;
    if (graph.nodes.count() > 0 && points.count() > 0) {
      const std::vector<gng::Key> nearest = gng::make_cpu_backend()->nearest(points, graph.nodes);
      error = fmt::format("{:.6g}", model.normalisation.size * gng::rms_error(nearest));
      if (source_->has_pixels())
        inside = fmt::format("{:.4f}", shares_.emplace_back(gng::share_on_pixels(model, frame)));
    }
    if (graph.nodes.count() > 0 && arguments_.graphs != "none") {
      create_directories(folder_);
      io::write_graph(folder_ / fmt::format("{:06}.{}", frames_, arguments_.graphs), model);
    }
    figures_ +=
        fmt::format("{},{},{},{},{},{},{}\n", frames_++, points.count(), graph.nodes.count(),
                    graph.edges.size(), gng::count_components(graph), error, inside);
    last_ = model;
  }

  /// Writes the figures and the last model, even of a stream that broke.
  Json finish() {
    if (frames_ > 0) {
      create_directories(folder_);
      io::write_file(folder_ / "frames.csv", figures_);
    }
    if (last_.graph.nodes.count() > 0) io::write_graph(folder_ / "model.safetensors", last_);
    Json result{{"input", input_},
                {"folder", folder_.string()},
                {"frames", frames_},
                {"nodes", last_.graph.nodes.count()},
                {"edges", last_.graph.edges.size()},
                {"components", gng::count_components(last_.graph)}};
    std::ranges::sort(shares_);
    if (!shares_.empty()) result["on_foreground"] = shares_[shares_.size() / 2];
    if (!failure.empty())
      result["error"] = failure.starts_with(input_) ? failure : input_ + ": " + failure;
    return result;
  }

 private:
  const GngTrackArguments& arguments_;
  std::string input_;
  io::Path folder_;
  std::unique_ptr<io::FrameSource> source_;
  Index frames_ = 0;
  std::string figures_ = "frame,points,nodes,edges,components,rms_error,on_foreground\n";
  std::vector<double> shares_;
  gng::Model last_;
};

/// Each input's own name, with a number if that is taken.
std::vector<io::Path> output_folders(const GngTrackArguments& arguments) {
  std::vector<io::Path> folders;
  std::set<std::string> taken;
  for (const std::string& input : arguments.streams) {
    const io::Path path = weakly_canonical(absolute(io::Path(input)));
    const std::string stem = (is_directory(path) ? path.filename() : path.stem()).string();
    std::string name = stem;
    for (int number = 2; !taken.insert(name).second; ++number)
      name = fmt::format("{}-{}", stem, number);
    folders.push_back(io::Path(arguments.output) / name);
    if (exists(folders.back()) && !is_empty(folders.back())) {
      throw FileError(folders.back(), "is not empty; remove it, or choose another output");
    }
  }
  return folders;
}

/// All GPUs that are asked for; or one of them, for each of several ranks.
std::vector<gng::OpenBackend> choose_devices(const GngTrackArguments& arguments,
                                             const std::string& name, const Ranks& ranks) {
  std::vector<Index> gpus = arguments.devices;
  if (gpus.empty()) {
    gpus.resize(name == "cuda" ? backends::count_gpus() : 1);
    std::iota(gpus.begin(), gpus.end(), 0);
  }
  if (ranks.count() > 1) gpus = {gpus[ranks.local_rank() % gpus.size()]};
  // On the CPU, a host thread is what learns, so there should be one for each core.
  if (name == "cpu") gpus.resize(divide_up(cpu_threads(), gng::host_threads_per_device));
  std::vector<gng::OpenBackend> devices;
  for (const Index gpu : gpus) {
    devices.emplace_back([gpu, name] { return backends::open_gng(name, {}, int(gpu)); });
    devices.back()();  // A missing one is refused before any work.
  }
  return devices;
}

/// Tracks this rank's streams. The first rank gets the figures of all, in their order.
Json track_share(const GngTrackArguments& arguments, const std::vector<io::Path>& folders,
                 const Ranks& ranks,
                 const std::function<void(std::span<gng::Stream* const>)>& track) {
  std::vector<std::unique_ptr<FileStream>> streams;
  std::vector<gng::Stream*> pointers;
  for (std::size_t i = ranks.rank(); i < folders.size(); i += ranks.count()) {
    streams.push_back(std::make_unique<FileStream>(arguments, arguments.streams[i], folders[i]));
    pointers.push_back(streams.back().get());
  }
  track(pointers);
  Json all = Json::array();
  for (std::size_t round = 0; round * ranks.count() < folders.size(); ++round) {
    std::string own;
    if (round < streams.size())
      own = streams[round]->finish().dump(-1, ' ', false, Json::error_handler_t::replace);
    for (const std::string& figures : ranks.gather(own, Ranks::To::first)) {
      if (!figures.empty()) all.push_back(Json::parse(figures));
    }
  }
  return all;
}

void run_gng_track(const GngTrackArguments& arguments, Console& console) {
  const Stopwatch total;
  if (!arguments.devices.empty() && arguments.gas.backend == "cpu")
    throw UsageError("--devices are for cuda");
  const gng::Rule rule = arguments.gas.rule(gng::tracking_rule);
  const Index signals =
      arguments.signals > 0 ? arguments.signals : gng::tracking_signals * rule.max_nodes;
  const std::vector<io::Path> folders = output_folders(arguments);
  const Ranks& ranks = console.ranks();
  ranks.require_same(fmt::to_string(fmt::join(arguments.streams, "\n")));  // before any writes
  backends::allow_many_host_threads();
  constexpr double usual_frames = 100;
  const auto backend = backends::open_gng(
      arguments.devices.empty() ? arguments.gas.backend : "cuda",
      backends::Job::gas(arguments.gas.search(), 2, rule.max_nodes, usual_frames * double(signals),
                         divide_up(std::ssize(folders), ranks.count())));
  const std::vector<gng::OpenBackend> devices = choose_devices(arguments, backend->name(), ranks);
  create_directories(io::Path(arguments.output));
  const Json streams = track_share(arguments, folders, ranks, [&](auto own) {
    gng::track(own, devices, rule, arguments.gas.search(), signals);
  });

  Index frames = 0;
  std::vector<std::string> failures;
  for (const Json& figures : streams) {
    frames += figures["frames"].get<Index>();
    if (figures.contains("error")) failures.push_back(figures["error"]);
  }
  Json result = describe(*backend);
  result.update({{"ranks", ranks.count()},
                 {"streams", streams},
                 {"frames", frames},
                 {"seconds", total.seconds()}});
  if (failures.size() < streams.size()) {
    console.summary(
        result, fmt::format("{}: {} frames of {} stream{} in {:.3g} s on {}", arguments.output,
                            frames, streams.size(), streams.size() == 1 ? "" : "s", total.seconds(),
                            where(*backend, ranks)));
  }
  if (!failures.empty()) throw Error(fmt::format("{}", fmt::join(failures, "; ")));
}

}  // namespace

void add_gng_track(const Command& parent) {
  const auto [command, arguments] =
      parent.add("track", "Follow moving shapes, with a graph for each stream", run_gng_track,
                 Command::Runs::on_ranks);
  command.option("streams", arguments.streams, "Videos, or folders of images or clouds").required();
  command.option("-o,--output", arguments.output, "A folder; each stream gets one inside")
      .required();
  command.option("--graphs", arguments.graphs, "The format of each frame's graph")
      .one_of({"ply", "graphml", "none"});
  command.option("--mode", arguments.gas.mode, "Both give the same graphs")
      .one_of({"exact", "paper"});
  command.option("--nodes", arguments.gas.given.max_nodes, "Of each graph (1000)")
      .without_default()
      .between(2, gng::most_nodes);
  command.option("--signals", arguments.signals, "The budget for each frame (20 for each node)")
      .between(1, 1e12);
  command
      .option("--foreground", arguments.gas.foreground,
              "auto is moving in a video, else the rarer tone on the border")
      .one_of({"auto", "dark", "light", "moving"});
  command.option("--devices", arguments.devices, "The GPUs to use, from 0 (all)")
      .comma_separated()
      .between(0, 1023);
  arguments.gas.declare(command, gng::tracking_rule);
}

}  // namespace texelnet::cli
