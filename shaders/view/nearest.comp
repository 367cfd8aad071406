// The squared distance from each row of a sample to its nearest unit. An invocation owns one row
// and four units, which its whole work group shares. The sample is stored column by column, and a
// missing cell is NaN.

layout(local_size_x = 32) in;

layout(std430, binding = 0) readonly buffer Units { float units[]; };
layout(std430, binding = 1) readonly buffer Sample { float cells[]; };
layout(std430, binding = 2) buffer Nearest { uint nearest[]; };  // the bits of floats

uniform int rows, columns, unit_count, stride;
uniform int first_unit;
uniform int presence;  // a column that is 0 where there is no unit; or -1

void main() {
  int row = int(gl_GlobalInvocationID.x);
  if (row >= rows) return;
  ivec4 at = stride * min(first_unit + 4 * int(gl_WorkGroupID.y) + ivec4(0, 1, 2, 3), unit_count - 1);
  vec4 sums = vec4(0.0);
  for (int k = 0; k < columns; ++k) {
    float cell = cells[k * rows + row];
    vec4 arms = vec4(units[at.x + k], units[at.y + k], units[at.z + k], units[at.w + k]) - cell;
    if (!isnan(cell)) sums += arms * arms;
  }
  uint least = 0xffffffffu;
  for (int i = 0; i < 4; ++i) {
    if (presence < 0 || units[at[i] + presence] > 0.0) least = min(least, floatBitsToUint(sums[i]));
  }
  if (least < nearest[row]) atomicMin(nearest[row], least);
}
