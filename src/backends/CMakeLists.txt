texelnet_module(backends
  SOURCES backends.cpp
  PUBLIC texelnet_mlp_gl
  PRIVATE fmt::fmt)
if(TEXELNET_HAS_CUDA)
  target_link_libraries(texelnet_backends PRIVATE texelnet_cuda_mlp)
  target_compile_definitions(texelnet_backends PRIVATE TEXELNET_HAS_CUDA)
endif()
