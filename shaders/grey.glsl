// A page's texel, from 0 to 1, as the network sees it: mlp::grey_value.
float grey_value(float texel) { return texel * (255.0 / 128.0) - 1.0; }

// BT.601, rounded to eight bits as a page from a file is.
float luma(vec3 rgb) { return floor(dot(rgb, vec3(0.299, 0.587, 0.114)) * 255.0 + 0.5) / 255.0; }

// A mask is black where there is text.
float mask_tone(float probability, float threshold) { return probability > threshold ? 0.0 : 1.0; }
