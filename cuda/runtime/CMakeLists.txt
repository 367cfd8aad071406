texelnet_module(cuda/runtime
  PUBLIC texelnet_core CUDA::cudart_static
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
