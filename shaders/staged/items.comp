layout(local_size_x = 256) in;

void main() {
  int i = int(gl_GlobalInvocationID.y * LINE + gl_GlobalInvocationID.x);
  if (i < items) item(i);
}
