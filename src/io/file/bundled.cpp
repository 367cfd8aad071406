#include "io/file/bundled.h"

#include "embedded/assets.h"

namespace texelnet::io {

std::string_view bundled_model(std::string_view name) {
  if (name == "ink") return assets::ink_safetensors;
  return name == "paper" ? assets::paper_safetensors : "";
}

std::string_view bundled_page() { return assets::page_jpg; }

}  // namespace texelnet::io
