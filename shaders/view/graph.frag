uniform bool round_dots;

in vec4 shade;

layout(location = 0) out vec4 colour;

void main() {
  if (round_dots && length(gl_PointCoord - 0.5) > 0.5) discard;
  colour = shade;
}
