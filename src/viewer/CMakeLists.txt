texelnet_module(viewer
  SOURCES viewer.cpp window.cpp interface.cpp annotations.cpp camera.cpp coach.cpp
          training_scene.cpp map_scene.cpp gas_scene.cpp wall_scene.cpp page_scene.cpp
          hidden_units.cpp
  PUBLIC texelnet_backends texelnet_io texelnet_render
  PRIVATE fmt::fmt glfw OpenMP::OpenMP_CXX PkgConfig::imgui)

texelnet_embed(texelnet_viewer interface_assets.h texelnet::assets "${INTERFACE_FONT}"
  "${PROJECT_SOURCE_DIR}/shaders/view/interface.vert"
  "${PROJECT_SOURCE_DIR}/shaders/view/interface.frag")
