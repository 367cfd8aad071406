texelnet_module(gng
  PUBLIC texelnet_data
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX PkgConfig::highway)
# Every back end must round alike, so none may fuse a multiplication with an addition.
target_compile_options(texelnet_gng PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)
texelnet_per_processor(box_search.cpp scan.cpp)
