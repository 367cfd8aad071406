#include "pages/font.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_ADVANCES_H
#include FT_OUTLINE_H

#include <glm/common.hpp>

#include "core/error.h"

namespace texelnet::pages {

Font::Font(const std::filesystem::path& file) {
  FT_Library library = nullptr;
  if (FT_Init_FreeType(&library) != 0) throw Error("FreeType did not start");
  library_.reset(library, FT_Done_FreeType);
  FT_Face face = nullptr;
  if (FT_New_Face(library, file.c_str(), 0, &face) != 0) throw FileError(file, "not a font");
  face_.reset(face, FT_Done_Face);
}

bool Font::has(char32_t letter) const { return FT_Get_Char_Index(face_.get(), letter) != 0; }

float Font::advance(char32_t letter) const {
  FT_Fixed units = 0;
  FT_Get_Advance(face_.get(), FT_Get_Char_Index(face_.get(), letter),
                 FT_LOAD_NO_SCALE | FT_LOAD_IGNORE_TRANSFORM, &units);
  return float(units) / float(face_->units_per_EM);
}

Font::Glyph Font::draw(char32_t letter, float size, glm::vec2 origin, float angle, Cut cut) {
  // FreeType's y points up; its matrices count in 1/65536 and its positions in 1/64.
  const auto cosine = FT_Fixed(std::cos(angle) * 65536);
  const auto sine = FT_Fixed(std::sin(angle) * 65536);
  FT_Matrix turn{FT_Fixed(float(cosine) * cut.width), sine, FT_Fixed(float(-sine) * cut.width),
                 cosine};
  FT_Vector fraction{FT_Pos(glm::fract(origin.x) * 64), FT_Pos(glm::fract(origin.y) * -64)};
  FT_Set_Char_Size(face_.get(), 0, FT_F26Dot6(size * 64), 72, 72);
  FT_Set_Transform(face_.get(), &turn, &fraction);
  if (FT_Load_Char(face_.get(), letter, FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP) != 0) return {};
  FT_GlyphSlotRec& slot = *face_->glyph;
  FT_Outline_Embolden(&slot.outline, FT_Pos(cut.boldness * size * 64));
  if (FT_Render_Glyph(&slot, FT_RENDER_MODE_NORMAL) != 0) return {};
  return {{slot.bitmap.buffer, slot.bitmap.rows, slot.bitmap.width, slot.bitmap.pitch},
          glm::ivec2(glm::floor(origin)) + glm::ivec2(slot.bitmap_left, -slot.bitmap_top)};
}

}  // namespace texelnet::pages
