// All planes lie in one buffer, each sheet after sheet and row after row. No kernel writes what it
// reads, so the buffer is bound twice, and reads may be cached.
layout(std430, binding = 0) readonly restrict buffer Read { vec4 read_planes[]; };
layout(std430, binding = 1) writeonly restrict buffer Written { vec4 written_planes[]; };
layout(std430, binding = 2) readonly restrict buffer Weights { vec4 weights[]; };

vec4 weight(int index) { return weights[index]; }

int index_in_plane(int sheet, ivec2 at, ivec2 size) {
  return sheet * (size.x * size.y) + (at.y * size.x + at.x);
}
