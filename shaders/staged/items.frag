void main() {
  int i = int(gl_FragCoord.y) * LINE + int(gl_FragCoord.x);
  if (i < items) item(i);
}
