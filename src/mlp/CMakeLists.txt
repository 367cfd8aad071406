texelnet_module(mlp
  PUBLIC texelnet_data texelnet_graph
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX PkgConfig::highway)
texelnet_per_processor(cpu_kernels.cpp)
