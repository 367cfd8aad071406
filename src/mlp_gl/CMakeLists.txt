texelnet_module(mlp_gl
  PUBLIC texelnet_gl texelnet_mlp
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

file(GLOB shaders CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/shaders/*.*")
texelnet_embed(texelnet_mlp_gl shaders.h texelnet::shaders ${shaders})
file(GLOB shaders CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/shaders/graph/*"
                                    "${PROJECT_SOURCE_DIR}/shaders/web/*")
texelnet_embed(texelnet_mlp_gl graph_shaders.h texelnet::graph_shaders ${shaders})
