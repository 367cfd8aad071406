texelnet_module(bench
  SOURCES timing.cpp report.cpp network_bench.cpp matmul_bench.cpp widths_bench.cpp
          som_bench.cpp kohonen_bench.cpp gng_bench.cpp view_bench.cpp book_bench.cpp
  PUBLIC texelnet_books texelnet_viewer nlohmann_json::nlohmann_json
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX)
