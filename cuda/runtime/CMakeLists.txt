texelnet_module(cuda/runtime
  SOURCES device.cpp
  PUBLIC texelnet_core CUDA::cudart_static
  PRIVATE fmt::fmt)
