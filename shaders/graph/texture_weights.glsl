vec4 weight(int index) { return texelFetch(WEIGHT_TEXTURE, ivec2(index & 1023, index >> 10), 0); }
