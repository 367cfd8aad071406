texelnet_module(graph
  PUBLIC texelnet_core
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX PkgConfig::highway)
texelnet_per_processor(cpu_kernels.cpp)
