// An item is a cell of the plane that task `number` makes.

const int GREY = 0, CONTRAST = 1, MEAN = 2, LEAST = 3, GREATEST = 4, SUM = 5;  // mlp::Operation

layout(std430, binding = 5) readonly buffer Tasks { PlaneTask tasks[]; };
layout(std430, binding = 6) readonly buffer Counts { uint counts[256]; };

uniform sampler2D page;
uniform int number;
uniform int contrast;  // of the whole page; -1 if this tile is the page

// As mlp::contrast_of.
int own_contrast() {
  double cubes = 0.0, fourths = 0.0;
  for (int range = 1; range < 256; ++range) {
    double weight = double(counts[range]) * double(range * range * range);
    cubes += weight;
    fourths += weight * double(range);
  }
  return cubes > 0.0 ? int(fourths / cubes + 0.5lf) : 0;
}

float pool(PlaneTask task, ivec2 at) {
  int scale = 1 << (task.cells.level - task.a.level), side = scale + 2 * task.radius;
  float sum = 0.0, low = 3e38, high = -3e38;
  for (int k = 0; k < side * side; ++k) {
    float value = cell_value(task.a, at * scale - task.radius + ivec2(k % side, k / side));
    sum += value;
    low = min(low, value);
    high = max(high, value);
  }
  return task.operation == MEAN ? sum / float(side * side) : task.operation == LEAST ? low : high;
}

void item(int i) {
  PlaneTask task = tasks[number];
  ivec2 at = ivec2(i % task.cells.width, i / task.cells.width);
  float value;
  if (task.operation == GREY) {
    value = floor(texelFetch(page, at, 0).r * 255.0 + 0.5) / 128.0 - 1.0;
  } else if (task.operation == CONTRAST) {
    value = float(contrast >= 0 ? contrast : own_contrast()) / 128.0;
  } else if (task.operation <= GREATEST) {
    value = pool(task, at);
  } else {
    float a = tap_value(task.a, ivec2(0), task.cells.level, at);
    float b = tap_value(task.b, ivec2(0), task.cells.level, at);
    float c = tap_value(task.c, ivec2(0), task.cells.level, at);
    value = task.operation == SUM ? a + task.weight * b : (a - b) / (abs(c) + task.weight);
  }
  arena[task.cells.first + i] = value;
}
