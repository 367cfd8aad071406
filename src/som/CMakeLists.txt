texelnet_module(som
  PUBLIC texelnet_data
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX)
