uniform sampler2D glyphs;

in vec2 place;
in vec4 shade;

layout(location = 0) out vec4 colour;

void main() { colour = vec4(shade.rgb, shade.a * texture(glyphs, place).r); }
