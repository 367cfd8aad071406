// One draw writes RESULTS sheets, each to its own render target. A plane with more sheets than
// LAYERS continues below itself in the same layers.
uniform int draw_sheet;

layout(location = 0) out vec4 targets[RESULTS];

void main() {
  derive_sizes();
  own_block(draw_sheet, ORIGIN + ivec2(gl_FragCoord.xy) - ivec2(0, draw_sheet / LAYERS * SIZE.y));
  run_kernel();
  EACH_RESULT(targets[s] = results[s];)
}
