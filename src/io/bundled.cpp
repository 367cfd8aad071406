#include "io/bundled.h"

#include "embedded/assets.h"

namespace texelnet::io {

std::string_view bundled_paper_model() { return assets::paper_safetensors; }
std::string_view bundled_page() { return assets::page_jpg; }

}  // namespace texelnet::io
