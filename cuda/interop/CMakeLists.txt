texelnet_module(cuda/interop
  SOURCES registered_buffer.cpp
  PUBLIC texelnet_gl
  PRIVATE texelnet_cuda_runtime)
