pkg_check_modules(pango REQUIRED IMPORTED_TARGET pangocairo cairo-svg)
texelnet_module(render
  PUBLIC texelnet_gl texelnet_som
  PRIVATE fmt::fmt PkgConfig::pango)

file(GLOB shaders CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/shaders/view/*")
list(FILTER shaders EXCLUDE REGEX "/interface\\.[a-z]+$")
texelnet_embed(texelnet_render view_shaders.h texelnet::shaders ${shaders})
