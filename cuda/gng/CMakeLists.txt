texelnet_module(cuda/gng
  PUBLIC texelnet_gng
  PRIVATE texelnet_cuda_runtime)
# The CPU's rounding, and the standard library's constexpr functions.
target_compile_options(texelnet_cuda_gng PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false --expt-relaxed-constexpr>)
