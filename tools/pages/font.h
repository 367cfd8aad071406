#pragma once

#include <filesystem>
#include <glm/vec2.hpp>
#include <memory>

#include "core/matrix.h"

struct FT_LibraryRec_;
struct FT_FaceRec_;

namespace texelnet::pages {

/// Makes more faces of one.
struct Cut {
  float boldness = 0;  ///< added to the thickness of each stroke, in ems
  float width = 1;     ///< below 1, it is condensed
};

/// A typeface, drawn unhinted, as print is.
class Font {
 public:
  explicit Font(const std::filesystem::path& file);

  bool has(char32_t letter) const;

  /// In ems.
  float advance(char32_t letter) const;

  /// A letter's coverage, and where its top left pixel lies. Valid until the next call.
  struct Glyph {
    GreyView coverage;
    glm::ivec2 corner;
  };

  /// `size` is the em in pixels, `origin` is on the baseline, and `angle` turns clockwise.
  Glyph draw(char32_t letter, float size, glm::vec2 origin, float angle, Cut cut = {});

 private:
  std::shared_ptr<FT_LibraryRec_> library_;
  std::shared_ptr<FT_FaceRec_> face_;
};

}  // namespace texelnet::pages
