// The plane that is moved, where it lies in the buffer of all planes.
uniform ivec2 size;
uniform int offset;

vec4 load(int sheet, ivec2 at) { return read_planes[offset + index_in_plane(sheet, at, size)]; }

void store(int sheet, ivec2 at, vec4 value) {
  written_planes[offset + index_in_plane(sheet, at, size)] = value;
}
