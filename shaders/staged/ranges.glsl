// An item is a block of 8 × 8 pixels, whose range of tones is counted for the page's contrast.

layout(std430, binding = 6) buffer Counts { uint counts[256]; };

uniform sampler2D page;

void item(int i) {
  ivec2 size = textureSize(page, 0);
  int across = (size.x + 7) / 8;
  float low = 1.0, high = 0.0;
  for (int k = 0; k < 64; ++k) {
    ivec2 pixel = 8 * ivec2(i % across, i / across) + ivec2(k % 8, k / 8);
    float tone = texelFetch(page, min(pixel, size - 1), 0).r;
    low = min(low, tone);
    high = max(high, tone);
  }
  atomicAdd(counts[int((high - low) * 255.0 + 0.5)], 1u);
}
