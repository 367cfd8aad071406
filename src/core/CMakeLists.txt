texelnet_module(core
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX PkgConfig::highway)
