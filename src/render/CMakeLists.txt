texelnet_module(render
  SOURCES chart.cpp surface.cpp
  PUBLIC texelnet_core
  PRIVATE fmt::fmt glm::glm PkgConfig::leptonica)
