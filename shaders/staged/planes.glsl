// The planes of a tile, as in mlp/plane_layout.h. Each shader of this folder defines `item`, which
// items.comp or items.frag calls once for each number below `items`.

struct Cells { int first, width, height, level; };
struct PlacedTap { Cells cells; int x, y; };
struct PlaneTask { Cells cells, a, b, c; int operation, radius; float weight; };

layout(std430, binding = 4) buffer Arena { float arena[]; };

uniform int items;

float cell_value(Cells cells, ivec2 at) {
  at = clamp(at, ivec2(0), ivec2(cells.width, cells.height) - 1);
  return arena[cells.first + at.y * cells.width + at.x];
}

float tap_value(Cells cells, ivec2 offset, int level, ivec2 at) {
  if (cells.width == 0) return 0.0;
  int levels = cells.level - level;
  if (levels <= 0) return cell_value(cells, (at << -levels) + offset);
  ivec2 position = 2 * at + 1 - (1 << levels);
  vec2 share = vec2(position & ((2 << levels) - 1)) / float(2 << levels);
  at = (position >> (levels + 1)) + offset;
  vec2 upper = vec2(cell_value(cells, at), cell_value(cells, at + ivec2(1, 0)));
  vec2 lower = vec2(cell_value(cells, at + ivec2(0, 1)), cell_value(cells, at + 1));
  vec2 sides = upper + share.y * (lower - upper);
  return sides.x + share.x * (sides.y - sides.x);
}
