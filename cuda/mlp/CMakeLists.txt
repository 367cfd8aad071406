texelnet_module(cuda/mlp
  SOURCES cuda_backend.cpp fused_fp32.cu fused_shallow.cu fused_fp16.cu half_plan.cu layered.cu
          cuda_trainer.cu product_engine.cpp
  PUBLIC texelnet_mlp
  PRIVATE texelnet_cuda_matmul)
target_compile_options(texelnet_cuda_mlp PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)

# Hopper's own instructions need the target sm_90a, which no other GPU can run.
add_library(texelnet_cuda_hopper OBJECT fused_hopper.cu)
set_target_properties(texelnet_cuda_hopper PROPERTIES CUDA_ARCHITECTURES OFF)
target_compile_options(texelnet_cuda_hopper PRIVATE -gencode=arch=compute_90a,code=sm_90a)
target_include_directories(texelnet_cuda_hopper PRIVATE
  $<TARGET_PROPERTY:texelnet_cuda_mlp,INCLUDE_DIRECTORIES>)
texelnet_warnings(texelnet_cuda_hopper)
target_sources(texelnet_cuda_mlp PRIVATE $<TARGET_OBJECTS:texelnet_cuda_hopper>)
