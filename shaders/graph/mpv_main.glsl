// A hook has one render target, so the sheets of a plane lie side by side in it.
vec4 hook() {
  derive_sizes();
  ivec2 at = ivec2(gl_FragCoord.xy), panel = at / SIZE;
  own_block(min(panel.y * PANELS_ACROSS + panel.x, RESULT_SHEETS - 1), at - panel * SIZE);
  run_kernel();
  return IS_PICTURE ? vec4(results[0].rgb, 1.0) : results[0];
}
