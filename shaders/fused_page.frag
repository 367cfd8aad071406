// Window, layers and threshold in one fragment. `network_window` is generated from the model, with
// the weights as literals, and calls `tap` for each input.

uniform sampler2D page;  // nearest, clamped to its edges
uniform float threshold;

layout(location = 0) out float mask;
layout(location = 1) out float probability;

float tap(int x, int y) {
  vec2 texel = 1.0 / vec2(textureSize(page, 0));
  return grey_value(textureLod(page, gl_FragCoord.xy * texel + vec2(x, y) * texel, 0.0).r);
}

void main() {
  float value = network_window();
  probability = value;
  mask = mask_tone(value, threshold);
}
