texelnet_module(extract
  PUBLIC texelnet_backends texelnet_clean texelnet_io_image texelnet_io_model nlohmann_json::nlohmann_json
  PRIVATE texelnet_io_table fmt::fmt OpenMP::OpenMP_CXX)
