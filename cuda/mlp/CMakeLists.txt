texelnet_module(cuda/mlp
  EXCLUDE fused_hopper.cu
  PUBLIC texelnet_mlp
  PRIVATE texelnet_cuda_graph texelnet_cuda_matmul)
texelnet_hopper_source(texelnet_cuda_mlp fused_hopper.cu)
