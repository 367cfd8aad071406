texelnet_module(cuda/som
  EXCLUDE shortlist_hopper.cu
  PUBLIC texelnet_som
  PRIVATE texelnet_cuda_runtime OpenMP::OpenMP_CXX)
texelnet_hopper_source(texelnet_cuda_som shortlist_hopper.cu)
