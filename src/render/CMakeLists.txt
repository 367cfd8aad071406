texelnet_module(render
  SOURCES chart.cpp surface.cpp picture_format.cpp colours.cpp map_pictures.cpp sheets.cpp
  PUBLIC texelnet_som
  PRIVATE fmt::fmt glm::glm PkgConfig::leptonica)
