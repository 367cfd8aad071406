texelnet_module(mlp_gl
  SOURCES gl_backend.cpp quad_pass.cpp page_textures.cpp layer_passes.cpp passes_engines.cpp
          network_glsl.cpp compute_page.cpp fused_engines.cpp tiled_engine.cpp shader_export.cpp
          staged_engine.cpp
  PUBLIC texelnet_gl texelnet_mlp
  PRIVATE fmt::fmt)

file(GLOB shaders CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/shaders/*.*"
                                    "${PROJECT_SOURCE_DIR}/shaders/staged/*")
texelnet_embed(texelnet_mlp_gl shaders.h texelnet::shaders ${shaders})
