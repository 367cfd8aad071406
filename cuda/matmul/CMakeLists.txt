texelnet_module(cuda/matmul
  PUBLIC texelnet_cuda_runtime
  PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(texelnet_cuda_matmul PRIVATE
  TEXELNET_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
