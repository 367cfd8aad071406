texelnet_module(viewer
  PUBLIC texelnet_jobs
  PRIVATE fmt::fmt glfw OpenMP::OpenMP_CXX PkgConfig::imgui)

texelnet_embed(texelnet_viewer interface_assets.h texelnet::assets "${INTERFACE_FONT}"
  "${PROJECT_SOURCE_DIR}/shaders/view/interface.vert"
  "${PROJECT_SOURCE_DIR}/shaders/view/interface.frag")
