// Window, layers and threshold in one invocation. A work group owns a square of SIDE pixels, and
// first copies it to shared memory with a margin of REACH. An invocation owns every eighth pixel of
// one column. `network_window` is generated from the model, and calls `tap` for each input.

layout(local_size_x = SIDE, local_size_y = 8) in;

uniform sampler2D page;
uniform bool colour;  // take the luma of the page, not its red
uniform ivec2 origin;
uniform float threshold;
uniform bool keep_probability;
layout(binding = 0, r8) writeonly uniform image2D mask;
layout(binding = 1, r32f) writeonly uniform image2D probability;

const int PITCH = SIDE + 2 * REACH;
shared float square[PITCH * PITCH];
int centre;

float tap(int x, int y) { return square[centre + y * PITCH + x]; }

void main() {
  ivec2 size = textureSize(page, 0);
  ivec2 corner = origin + ivec2(gl_WorkGroupID.xy) * SIDE;
  for (int i = int(gl_LocalInvocationIndex); i < PITCH * PITCH; i += SIDE * 8) {
    ivec2 pixel = corner + ivec2(i % PITCH, i / PITCH) - REACH;
    vec3 texel = texelFetch(page, clamp(pixel, ivec2(0), size - 1), 0).rgb;
    square[i] = grey_value(colour ? luma(texel) : texel.r);
  }
  barrier();

  ivec2 end = min(size - corner, SIDE);
  for (ivec2 at = ivec2(gl_LocalInvocationID.xy); all(lessThan(at, end)); at.y += 8) {
    centre = (at.y + REACH) * PITCH + at.x + REACH;
    float value = network_window();
    imageStore(mask, corner + at, vec4(mask_tone(value, threshold)));
    if (keep_probability) imageStore(probability, corner + at, vec4(value));
  }
}
