texelnet_module(cuda/interop
  PUBLIC texelnet_gl
  PRIVATE texelnet_cuda_runtime)
