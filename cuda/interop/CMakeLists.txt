texelnet_module(cuda/interop
  SOURCES sharing.cpp
  PUBLIC texelnet_gl
  PRIVATE texelnet_cuda_runtime)
