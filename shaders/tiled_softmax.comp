// Turns each row of a table into its softmax. An invocation owns a row.

layout(local_size_x = 128) in;

layout(std430, binding = 3) buffer Outputs { float Y[]; };
uniform int units;

void main() {
  int first = int(gl_GlobalInvocationID.x) * units, end = first + units;
  float top = Y[first], total = 0.0;
  for (int i = first; i < end; ++i) top = max(top, Y[i]);
  for (int i = first; i < end; ++i) total += exp(Y[i] - top);
  for (int i = first; i < end; ++i) Y[i] = exp(Y[i] - top) / total;
}
