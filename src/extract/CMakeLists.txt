texelnet_module(extract
  PUBLIC texelnet_backends texelnet_io_image texelnet_io_model
  PRIVATE texelnet_io_table fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
