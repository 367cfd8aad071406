#pragma once

#include "jobs/settings.h"
#include "render/picture_format.h"
#include "som/map.h"

namespace texelnet::jobs {

struct PlotSettings {
  enum class Kind { umatrix, hits, components, labels, clusters, codebook, tree, heatmap };
  enum class Glyph { star, pie };
  static constexpr std::array kind_names{"umatrix",  "hits",     "components", "labels",
                                         "clusters", "codebook", "tree",       "heatmap"};
  Kind kind = Kind::umatrix;
  std::vector<std::string> columns;
  Index clusters = 5;
  som::Linkage linkage = som::Linkage::ward;
  Glyph glyph = Glyph::star;

  void declare(SettingList& list);
};

/// The bytes of a picture of a map.
std::string draw_map(const som::Map& map, const PlotSettings& settings,
                     render::PictureFormat format, Reporter& reporter);

struct MapPlot {
  std::string model, output;
  PlotSettings settings;

  void declare(SettingList& list);
};

/// Draws a stored map into a file, and returns its grid.
som::Grid plot_map(const MapPlot& plot, Reporter& reporter);

}  // namespace texelnet::jobs
