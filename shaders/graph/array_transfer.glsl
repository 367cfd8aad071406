// Moves one plane from or to a dense array of floats or of bytes. An invocation owns one texel of
// the plane on the way in, and one word of the array on the way out.

layout(local_size_x = 256) in;

layout(std430, binding = 3) buffer Array { uint words[]; };

uniform int channels;
uniform bool is_planar, has_bytes;

int thread = int(gl_GlobalInvocationID.x + gl_WorkGroupID.y * gl_NumWorkGroups.x * 256);
int area = size.x * size.y;

#ifdef UPLOAD
float element(int channel, int cell) {
  if (channel >= channels) return 0.0;
  int n = is_planar ? channel * area + cell : cell * channels + channel;
  if (has_bytes) return float(bitfieldExtract(words[n / 4], n % 4 * 8, 8)) / 255.0;
  return uintBitsToFloat(words[n]);
}

void main() {
  int first = thread / area * 4, cell = thread % area;
  if (first >= channels) return;
  store(first / 4, ivec2(cell % size.x, cell / size.x),
        vec4(element(first, cell), element(first + 1, cell), element(first + 2, cell),
             element(first + 3, cell)));
}
#else
float element(int n) {
  n = min(n, channels * area - 1);
  int channel = is_planar ? n / area : n % channels, cell = is_planar ? n % area : n / channels;
  return load(channel / 4, ivec2(cell % size.x, cell / size.x))[channel % 4];
}

void main() {
  int n = has_bytes ? 4 * thread : thread;
  if (n >= channels * area) return;
  if (has_bytes) {
    vec4 four = vec4(element(n), element(n + 1), element(n + 2), element(n + 3));
    uvec4 bytes = uvec4(255.0 * clamp(four, 0.0, 1.0) + 0.5) << uvec4(0, 8, 16, 24);
    words[thread] = bytes.x | bytes.y | bytes.z | bytes.w;
  } else {
    words[thread] = floatBitsToUint(element(n));
  }
}
#endif
