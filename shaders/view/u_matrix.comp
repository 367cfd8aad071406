// The U-matrix: each unit's mean distance to its neighbours. A work group owns a unit, with eight
// invocations for each of its eight neighbours. Distances are not negative, so their bits have
// their order, and integer atomics find their range.

layout(local_size_x = 8, local_size_y = 8) in;

layout(std430, binding = 0) readonly buffer Units { float units[]; };
layout(std430, binding = 1) readonly buffer Links { float neighbours[]; };  // 8 a unit, or -1
layout(std430, binding = 2) writeonly buffer UMatrix { float u_matrix[]; };
layout(std430, binding = 3) buffer Range { uint least, greatest; };

uniform int columns;

shared float squares[8][8];

void main() {
  int unit = int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x);
  ivec2 own = ivec2(gl_LocalInvocationID.xy);
  int other = int(neighbours[8 * unit + own.y]);
  float sum = 0.0;
  for (int k = own.x; k < columns && other >= 0; k += 8) {
    float difference = units[unit * columns + k] - units[other * columns + k];
    sum += difference * difference;
  }
  squares[own.y][own.x] = sum;
  barrier();
  if (gl_LocalInvocationIndex != 0) return;

  float total = 0.0;
  int count = 0;
  for (; count < 8 && neighbours[8 * unit + count] >= 0.0; ++count) {
    float square = 0.0;
    for (int i = 0; i < 8; ++i) square += squares[count][i];
    total += sqrt(square);
  }
  float height = total / float(max(count, 1));
  u_matrix[unit] = height;
  atomicMin(least, floatBitsToUint(height));
  atomicMax(greatest, floatBitsToUint(height));
}
