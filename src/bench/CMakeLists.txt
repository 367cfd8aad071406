texelnet_module(bench
  PUBLIC texelnet_extract texelnet_viewer nlohmann_json::nlohmann_json
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX)
