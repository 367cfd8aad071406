// An item is one output of one cell. A stage's go to its planes, and the last network's to textures.

layout(std430, binding = 6) readonly buffer Results { float results[]; };
layout(binding = 0, r8) writeonly uniform image2D mask;
layout(binding = 1, r32f) writeonly uniform image2D probability;

uniform int outputs, first_cell, width, cell_count;
uniform int first_plane;  // its place in the arena; -1 for the last network
uniform float threshold;
uniform bool keep_probability;

void item(int i) {
  int cell = first_cell + i / outputs;
  if (first_plane >= 0) {
    arena[first_plane + i % outputs * cell_count + cell] = results[i];
    return;
  }
  ivec2 pixel = ivec2(cell % width, cell / width);
  imageStore(mask, pixel, vec4(mask_tone(results[i], threshold)));
  if (keep_probability) imageStore(probability, pixel, vec4(results[i]));
}
