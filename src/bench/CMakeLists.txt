texelnet_module(bench
  SOURCES timing.cpp report.cpp network_bench.cpp
  PUBLIC texelnet_backends texelnet_io nlohmann_json::nlohmann_json
  PRIVATE fmt::fmt)
