// The plane that is moved, where it is an array texture, laid out as in fragment_main.glsl.
layout(rgba32f, binding = 0) uniform image2DArray plane;
uniform ivec2 size;

ivec3 texel_of(int sheet, ivec2 at) {
  return ivec3(at.x, at.y + sheet / LAYERS * size.y, sheet % LAYERS);
}

vec4 load(int sheet, ivec2 at) { return imageLoad(plane, texel_of(sheet, at)); }

void store(int sheet, ivec2 at, vec4 value) { imageStore(plane, texel_of(sheet, at), value); }
