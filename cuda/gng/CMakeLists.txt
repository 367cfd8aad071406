texelnet_module(cuda/gng
  SOURCES cuda_backend.cpp paper_kernel.cu window_kernel.cu node_tree.cu batch_engine.cu
          drawn_rows.cu
  PUBLIC texelnet_gng
  PRIVATE texelnet_cuda_runtime)
# The CPU's rounding, and the standard library's constexpr functions.
target_compile_options(texelnet_cuda_gng PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false --expt-relaxed-constexpr>)
