texelnet_module(io/table
  PUBLIC texelnet_io_file texelnet_io_model texelnet_som
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX ${CSV_LIBRARY})
