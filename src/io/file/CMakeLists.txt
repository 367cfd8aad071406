texelnet_module(io/file
  PUBLIC texelnet_core
  PRIVATE fmt::fmt ZLIB::ZLIB)

texelnet_embed(texelnet_io_file assets.h texelnet::assets
  "${PROJECT_SOURCE_DIR}/assets/ink.safetensors"
  "${PROJECT_SOURCE_DIR}/assets/paper.safetensors" "${PROJECT_SOURCE_DIR}/assets/page.jpg")
