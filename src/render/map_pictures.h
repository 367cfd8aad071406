#pragma once

#include "render/picture_format.h"
#include "som/map.h"

/// Pictures of a map's grid, as the bytes of a file.
namespace texelnet::render {

/// A number for each unit.
struct Plane {
  std::string title;
  std::vector<float> values;
};

/// Each plane gets its own scale of colours.
std::string draw_planes(const som::Grid& grid, const std::vector<Plane>& planes,
                        PictureFormat format);

/// `classes` has an index into `names` for each unit, or -1 to leave it blank.
std::string draw_classes(const som::Grid& grid, const std::string& title,
                         std::span<const Index> classes, std::span<const std::string> names,
                         PictureFormat format);

/// Every unit's vector: as a picture if rows are pictures, else as bars.
std::string draw_codebook(const som::Map& map, PictureFormat format);

}  // namespace texelnet::render
