// Takes one row of a table through `network`, which is generated from the model.

uniform int rows;
layout(std430, binding = 0) readonly buffer Inputs { float inputs[]; };
layout(std430, binding = 1) writeonly buffer Outputs { float outputs[]; };

void run_row(int row) {
  if (row >= rows) return;
  float x[INPUTS], y[OUTPUTS];
  for (int i = 0; i < INPUTS; ++i) x[i] = inputs[row * INPUTS + i];
  network(x, y);
  for (int i = 0; i < OUTPUTS; ++i) outputs[row * OUTPUTS + i] = y[i];
}
