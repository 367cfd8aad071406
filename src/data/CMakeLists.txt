texelnet_module(data
  PUBLIC texelnet_core
  PRIVATE fmt::fmt Eigen3::Eigen OpenMP::OpenMP_CXX PkgConfig::highway)
# Eigen's own threads would make its rounding depend on their number.
target_compile_definitions(texelnet_data PRIVATE EIGEN_DONT_PARALLELIZE)
texelnet_per_processor(row_kernels.cpp)
