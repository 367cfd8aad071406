texelnet_module(books
  SOURCES plan.cpp products.cpp region_files.cpp station.cpp pipeline.cpp
  PUBLIC texelnet_backends texelnet_io texelnet_text
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
