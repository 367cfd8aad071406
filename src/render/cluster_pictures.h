#pragma once

#include "render/map_pictures.h"

/// The pictures that FlowSOM made known. `clusters` has each unit's.
namespace texelnet::render {

/// The minimum spanning tree of the units. A unit's area grows with its hits, a ring gives its
/// cluster, and each plane is a sector that is as long as the unit's value is high.
std::string draw_star_tree(const som::Map& map, std::span<const Index> clusters,
                           const std::vector<Plane>& planes, PictureFormat format);

/// The same, with a pie of the unit's values.
std::string draw_pie_tree(const som::Map& map, std::span<const Index> clusters,
                          const std::vector<Plane>& planes, PictureFormat format);

/// A line for each cluster and a column for each plane: the median of its units, by their hits.
std::string draw_heat_map(std::span<const Index> hits, std::span<const Index> clusters,
                          const std::vector<Plane>& planes, PictureFormat format);

}  // namespace texelnet::render
