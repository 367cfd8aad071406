#include <fmt/format.h>

#include "command.h"
#include "jobs/gas_tracking.h"

namespace texelnet::cli {
namespace {

void run_gng_fit(const jobs::GasFitting& fitting, Console& console) {
  const jobs::GasResult gas = jobs::fit_gas(fitting, console);
  const gng::Graph& graph = gas.graph;
  const int components = gng::count_components(graph);
  Json result = describe(gas.backend);
  result.update({{"mode", jobs::GasSettings::mode_names[int(fitting.settings.mode)]},
                 {"points", gas.points},
                 {"dropped", gas.dropped},
                 {"nodes", graph.nodes.count()},
                 {"edges", graph.edges.size()},
                 {"components", components},
                 {"signals", graph.signals},
                 {"rms_error", gas.rms_error},
                 {"learning_seconds", gas.learning_seconds},
                 {"seconds", console.seconds()}});
  console.summary(result, fmt::format("{}: {} nodes, {} edges and {} component{} from {} points in "
                                      "{:.3g} s on {}; RMS error {:.4g}",
                                      fitting.outputs[0], graph.nodes.count(), graph.edges.size(),
                                      components, components == 1 ? "" : "s", gas.points,
                                      gas.learning_seconds, where(gas.backend), gas.rms_error));
  if (gas.was_interrupted) throw Error("interrupted; the graph was written as it stood");
}

void run_gng_track(const jobs::GasTracking& tracking, Console& console) {
  const auto [backend, streams, frames, failures] = jobs::track_streams(tracking, console);
  Json result = describe(backend);
  result.update({{"ranks", console.ranks().count()},
                 {"streams", streams},
                 {"frames", frames},
                 {"seconds", console.seconds()}});
  if (failures.size() < streams.size()) {
    console.summary(result,
                    fmt::format("{}: {} frames of {} stream{} in {:.3g} s on {}", tracking.output,
                                frames, streams.size(), streams.size() == 1 ? "" : "s",
                                console.seconds(), where(backend, console.ranks())));
  }
  if (!failures.empty()) throw Error(fmt::to_string(fmt::join(failures, "; ")));
}

}  // namespace

void add_gng(const Command& parent) {
  parent.add("fit", "Learn the graph of a cloud, a table or a mask", run_gng_fit);
  parent.add("track", "Follow moving shapes, with a graph for each stream", run_gng_track,
             Command::Runs::on_ranks);
}

}  // namespace texelnet::cli
