#include "jobs/gas_tracking.h"

#include <fmt/format.h>

#include <numeric>
#include <set>

#include "gng/cpu_backend.h"
#include "gng/strays.h"
#include "gng/tracking.h"
#include "io/cloud/frames.h"
#include "io/model/gng_file.h"

namespace texelnet::jobs {
namespace {

using Json = nlohmann::ordered_json;

/// Reads one input, and writes what is learnt from it into a folder.
class FileStream final : public gng::Stream {
 public:
  FileStream(const GasTracking& tracking, std::string input, io::Path folder,
             const Reporter& reporter)
      : tracking_(tracking),
        reporter_(reporter),
        input_(std::move(input)),
        folder_(std::move(folder)) {}

  bool catches_up() const override { return tracking_.signals == 0 && !source_->has_pixels(); }
  bool is_interrupted() const override { return reporter_.interrupted(); }

  std::optional<gng::Cloud> next() override {
    return with_file_context(input_, [&] {
      if (!source_) source_ = io::open_frames(input_, noting_options());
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
      shares_.push_back(source_->has_pixels() ? gng::share_on_pixels(model, frame)
                                              : 1 - gng::share_of_stray_nodes(graph.nodes, points));
      inside = fmt::format("{:.4f}", shares_.back());
    }
    points_ += points.count();
    if (graph.nodes.count() > 0 && tracking_.graphs != "none") {
      create_directories(folder_);
      io::write_graph(folder_ / fmt::format("{:06}.{}", frames_, tracking_.graphs), model);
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
    Account account = source_ ? source_->account : Account();
    if (is_interrupted()) failure = "interrupted; what was learnt has been written";
    if (!failure.empty()) account.withdraw("not_learnt", account.used - points_);
    account.require_used(points_);
    result.update({{"account", account}, {"notes", notes_}});
    if (failure.empty() && last_.graph.nodes.count() == 0) {
      failure = frames_ == 0 ? "has no frames"
                : source_->has_pixels()
                    ? "no frame has a foreground; see --foreground and --threshold"
                    : "no frame has two different points";
    }
    if (!failure.empty())
      result["error"] = failure.starts_with(input_) ? failure : input_ + ": " + failure;
    return result;
  }

 private:
  /// Streams are read on other threads, so their first few notes are kept until the end.
  io::CloudOptions noting_options() {
    io::CloudOptions options = tracking_.cloud;
    options.note = [this](const std::string& text) {
      const std::string note = input_ + ": " + text;
      if (notes_.size() < 5 && std::ranges::count(notes_, note) == 0) notes_.push_back(note);
    };
    return options;
  }

  const GasTracking& tracking_;
  const Reporter& reporter_;
  std::string input_;
  io::Path folder_;
  std::unique_ptr<io::FrameSource> source_;
  Index frames_ = 0, points_ = 0;
  std::vector<std::string> notes_;
  std::string figures_ = "frame,points,nodes,edges,components,rms_error,on_foreground\n";
  std::vector<double> shares_;
  gng::Model last_;
};

/// Each input's own name, with a number if that is taken.
std::vector<io::Path> output_folders(const GasTracking& tracking) {
  std::vector<io::Path> folders;
  std::set<std::string> taken;
  for (const std::string& input : tracking.streams) {
    const io::Path path = weakly_canonical(absolute(io::Path(input)));
    const std::string stem = (is_directory(path) ? path.filename() : path.stem()).string();
    std::string name = stem;
    for (int number = 2; !taken.insert(name).second; ++number)
      name = fmt::format("{}-{}", stem, number);
    folders.push_back(io::Path(tracking.output) / name);
    if (exists(folders.back()) && !is_empty(folders.back())) {
      throw FileError(folders.back(), "is not empty; remove it, or choose another output");
    }
  }
  return folders;
}

/// All GPUs that are asked for; or one of them, for each of several ranks.
std::vector<gng::OpenBackend> choose_devices(const GasTracking& tracking, const std::string& name,
                                             const Ranks& ranks) {
  std::vector<Index> gpus = tracking.devices;
  if (gpus.empty()) {
    gpus.resize(backends::count_devices(name));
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
Json track_share(const GasTracking& tracking, const std::vector<io::Path>& folders,
                 const Reporter& reporter,
                 const std::function<void(std::span<gng::Stream* const>)>& track) {
  const Ranks& ranks = reporter.ranks();
  std::vector<std::unique_ptr<FileStream>> streams;
  std::vector<gng::Stream*> pointers;
  for (std::size_t i = ranks.rank(); i < folders.size(); i += ranks.count()) {
    streams.push_back(
        std::make_unique<FileStream>(tracking, tracking.streams[i], folders[i], reporter));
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

}  // namespace

void GasTracking::declare(SettingList& list) {
  list.option("streams", streams, "Videos, or folders of images or clouds").required();
  list.option("-o,--output", output, "The folder in which each stream gets one of its own")
      .required();
  list.option("--graphs", graphs, "The format of each frame's graph")
      .one_of({"ply", "graphml", "none"});
  list.option("--signals", signals, "The signals to learn from each frame (20 for each node)")
      .between(1, 1e12);
  list.option("--devices", devices, "The GPUs to use, numbered from 0 (all)")
      .comma_separated()
      .between(0, 1023);
  settings.declare_online(list, gng::tracking_rule);
  jobs::declare(list, cloud, true);
}

TrackingResult track_streams(const GasTracking& tracking, Reporter& reporter) {
  if (!tracking.devices.empty() && tracking.settings.backend == "cpu")
    throw UsageError("--devices are for cuda");
  const gng::Rule rule = tracking.settings.rule(gng::tracking_rule);
  const Index signals =
      tracking.signals > 0 ? tracking.signals : gng::tracking_signals * rule.max_nodes;
  const std::vector<io::Path> folders = output_folders(tracking);
  const Ranks& ranks = reporter.ranks();
  ranks.require_same(fmt::to_string(fmt::join(tracking.streams, "\n")));  // before any writes
  backends::allow_many_host_threads();
  constexpr double typical_frames = 100;
  const auto backend =
      backends::open_gng(tracking.devices.empty() ? tracking.settings.backend : "cuda",
                         backends::Job::gas(tracking.settings.search(), 2, rule.max_nodes,
                                            typical_frames * double(signals),
                                            divide_up(std::ssize(folders), ranks.count())));
  const std::vector<gng::OpenBackend> devices = choose_devices(tracking, backend->name(), ranks);
  create_directories(io::Path(tracking.output));
  TrackingResult result{*backend};
  reporter.catch_interrupts();
  result.streams = track_share(tracking, folders, reporter, [&](auto own) {
    gng::track(own, devices, rule, tracking.settings.search(), signals);
  });
  for (const Json& figures : result.streams) {
    result.frames += figures["frames"].get<Index>();
    reporter.notes(figures["notes"].get<std::vector<std::string>>());
    if (figures.contains("error")) result.failures.push_back(figures["error"]);
  }
  return result;
}

}  // namespace texelnet::jobs
