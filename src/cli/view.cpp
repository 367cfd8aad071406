#include <fmt/core.h>

#include "command.h"
#include "viewer/page_view.h"
#include "viewer/training_views.h"

namespace texelnet::cli {
namespace {

template <class View>
void run_view(const View& view, Console& console) {
  const viewer::ViewResult shown = show(view, console);
  Json result = describe(shown.backend);
  result.update({{"shared", shown.shared},
                 {"renderer", shown.renderer},
                 {"frames", shown.frames},
                 {"downloaded_bytes", shown.downloaded_bytes}});
  for (const auto& [key, value] : shown.figures) {
    result[key] = key == "steps" || key == "nodes" ? Json(Index(value)) : Json(value);
  }
  result["seconds"] = console.seconds();
  console.summary(result, fmt::format("{}{}{}; {} frame{} on {}", shown.file,
                                      shown.file.empty() ? "" : ": ", shown.status, shown.frames,
                                      shown.frames == 1 ? "" : "s", shown.renderer));
}

}  // namespace

void add_view(const Command& parent) {
  parent.add("page", "Show a scan, its mask and the hidden units", run_view<viewer::PageView>);
  parent.add("som", "Show a map while it trains", run_view<viewer::MapView>);
  parent.add("kohonen", "Show a classifier's prototypes while they train",
             run_view<viewer::ClassifierView>);
  parent.add("gng", "Show a graph that grows over a cloud, or graphs that track streams",
             run_view<viewer::GasView>);
}

}  // namespace texelnet::cli
