texelnet_module(jobs
  PUBLIC texelnet_extract texelnet_io_cloud texelnet_render nlohmann_json::nlohmann_json
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX)
