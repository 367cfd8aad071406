texelnet_module(backends
  PUBLIC texelnet_mlp_gl texelnet_som texelnet_gng
  PRIVATE fmt::fmt)
if(TEXELNET_HAS_CUDA)
  target_link_libraries(texelnet_backends PRIVATE
    texelnet_cuda_runtime texelnet_cuda_mlp texelnet_cuda_som texelnet_cuda_gng texelnet_cuda_interop)
  target_compile_definitions(texelnet_backends PRIVATE TEXELNET_HAS_CUDA)
endif()
