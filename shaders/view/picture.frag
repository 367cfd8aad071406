// A grey picture, and values over it. Where it is reduced, a fragment averages up to 4 × 4 texels.

const int GREY = 0, DIM = 1, MASK = 2, OVERLAY = 3, VALUES = 4;  // render::PictureView::Mode

uniform sampler2D grey;
uniform sampler2D values;
uniform int mode;
uniform vec2 origin;   // the texel at the corner of the area
uniform float texels;  // for each pixel
uniform float threshold;
uniform vec2 range;

in vec2 pixel;

layout(location = 0) out vec4 colour;

vec3 shade(ivec2 at) {
  if (mode <= DIM) return texelFetch(grey, at, 0).rrr * (mode == DIM ? 0.55 : 1.0);
  float value = texelFetch(values, at, 0).r;
  if (mode == VALUES) return scale_colour(share_of(value, range));
  if (mode == MASK) return vec3(value > threshold ? 0.0 : 1.0);
  return value > threshold ? vec3(0.85, 0.0, 0.3) : 0.3 + 0.7 * texelFetch(grey, at, 0).rrr;
}

void main() {
  ivec2 size = mode <= DIM ? textureSize(grey, 0) : textureSize(values, 0);
  vec2 centre = origin + pixel * texels;
  if (any(lessThan(centre, vec2(0.0))) || any(greaterThanEqual(centre, vec2(size)))) discard;
  int side = clamp(int(ceil(texels)), 1, 4);
  vec3 sum = vec3(0.0);
  for (int i = 0; i < side * side; ++i) {
    vec2 offset = (vec2(i % side, i / side) + 0.5) / float(side) - 0.5;
    sum += shade(clamp(ivec2(centre + offset * texels), ivec2(0), size - 1));
  }
  colour = vec4(sum / float(side * side), 1.0);
}
