texelnet_module(cuda/runtime
  PUBLIC texelnet_core CUDA::cudart_static
  PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
