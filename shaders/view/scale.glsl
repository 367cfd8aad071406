// The perceptual colour scale, render::viridis, as a texture of one row.

layout(binding = 7) uniform sampler2D scale;

vec3 scale_colour(float share) {
  return texelFetch(scale, ivec2(clamp(share, 0.0, 1.0) * 255.0 + 0.5, 0), 0).rgb;
}

float share_of(float value, vec2 range) { return (value - range.x) / max(range.y - range.x, 1e-30); }
