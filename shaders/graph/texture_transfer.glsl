// Moves one sheet of a plane from or to a part of a caller's texture.

layout(local_size_x = 32, local_size_y = 8) in;

uniform bool uploads, is_bottom_first, has_colour;
uniform ivec2 origin;
uniform int sheet, channels, texture_height;

layout(binding = 0) writeonly uniform image2D result;

#if LAYERED_SOURCE
uniform sampler2DArray source;
vec4 source_texel(ivec2 texel) { return texelFetch(source, ivec3(texel, sheet), 0); }
#else
uniform sampler2D source;
vec4 source_texel(ivec2 texel) { return texelFetch(source, texel, 0); }
#endif

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy), texel = origin + at;
  if (any(greaterThanEqual(at, size))) return;
  if (is_bottom_first) texel.y = texture_height - 1 - texel.y;
  if (uploads) {
    vec4 value = source_texel(texel);
    if (!has_colour && channels == 3) value.gb = value.rr;
    if (has_colour && channels == 1) value.r = dot(value.rgb, vec3(0.299, 0.587, 0.114));
    store(sheet, at, only_channels(value, channels - 4 * sheet));
  } else {
    vec4 value = load(sheet, at);
    imageStore(result, texel, vec4(value.rgb, channels < 4 ? 1.0 : value.a));
  }
}
