#include <fmt/format.h>

#include "command.h"
#include "jobs/map_plot.h"
#include "jobs/mapping.h"
#include "jobs/somoclu.h"

namespace texelnet::cli {
namespace {

/// Adds "quantization_error" and "topographic_error" to `result`, and says them in words.
std::string report_quality(const som::Quality& quality, Json& result) {
  result["quantization_error"] = quality.quantization_error;
  result["topographic_error"] = quality.topographic_error;
  return fmt::format("quantisation error {:.4g}, topographic error {:.3f}",
                     quality.quantization_error, quality.topographic_error);
}

void run_som_train(const jobs::MapTraining& training, Console& console) {
  const jobs::MapResult map = jobs::train_map(training, console);
  Json result = describe(map.backend);
  result.update({{"ranks", console.ranks().count()},
                 {"rows", map.rows},
                 {"columns", map.columns},
                 {"width", map.grid.width},
                 {"height", map.grid.height},
                 {"epochs", training.input.settings.map.epochs}});
  const std::string quality = report_quality(map.quality, result);
  result.update({{"training_seconds", map.training_seconds}, {"seconds", console.seconds()}});
  console.summary(result,
                  fmt::format("{}: {}x{} units from {} rows in {:.3g} s on {}; {}", training.output,
                              map.grid.width, map.grid.height, map.rows, map.training_seconds,
                              where(map.backend, console.ranks()), quality));
}

/// Adds the rows and the quality to `result`, and prints it.
void report_mapping(const std::string& files, const jobs::MapResult& map, Json result,
                    Console& console) {
  result["rows"] = map.rows;
  const std::string quality = report_quality(map.quality, result);
  result["seconds"] = console.seconds();
  console.summary(result, fmt::format("{}: {} rows on {}; {}", files, map.rows,
                                      where(map.backend, console.ranks()), quality));
}

void run_som_map(const jobs::Mapping& mapping, Console& console) {
  const jobs::MappedSamples mapped = jobs::map_rows(mapping, console);
  std::vector files{mapping.output, mapping.counts, mapping.shares, mapping.medians};
  std::erase(files, "");
  Json result = describe(mapped.result.backend);
  result["samples"] = mapped.samples.size();
  report_mapping(fmt::to_string(fmt::join(files, ", ")), mapped.result, result, console);
}

void run_som_plot(const jobs::MapPlot& plot, Console& console) {
  const som::Grid grid = jobs::plot_map(plot, console);
  const char* kind = jobs::PlotSettings::kind_names[int(plot.settings.kind)];
  console.summary({{"kind", kind}, {"seconds", console.seconds()}},
                  fmt::format("{}: {} of {}x{} units", plot.output, kind, grid.width, grid.height));
}

void run_as_somoclu(const jobs::Somoclu& call, Console& console) {
  const jobs::MapResult map = jobs::run_somoclu(call, console);
  Json result = describe(map.backend);
  result["ranks"] = console.ranks().count();
  report_mapping(call.prefix + ".wts, .bm and .umx", map, result, console);
}

}  // namespace

void add_som(const Command& parent) {
  parent.add("train", "Train a map on the rows of tables or FCS files", run_som_train,
             Command::Runs::on_ranks);
  parent.add("map", "Find the best-matching unit of each row, and sum up the clusters",
             run_som_map);
  parent.add("plot", "Draw a map's U-matrix, components, clusters, spanning tree or heat map",
             run_som_plot);
}

void add_somoclu(const Command& parent) {
  parent.add("somoclu", "Train a map, with somoclu's flags and files", run_as_somoclu,
             Command::Runs::on_ranks);
}

}  // namespace texelnet::cli
