vec4 compute(int sheet, ivec2 cell) {
  ivec2 place = cell % BLOCK;
  int first = (place.y * BLOCK + place.x) * CHANNELS;
  vec4 result = vec4(0.0);
  EACH_LANE(
    int channel = first + min(4 * sheet + i, CHANNELS - 1);
    result[i] = read_inputs(channel / 4, cell / BLOCK)[channel % 4];)
  return result;
}
