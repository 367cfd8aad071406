texelnet_module(text
  SOURCES extract.cpp score.cpp page_samples.cpp
  PUBLIC texelnet_mlp)
add_subdirectory(pages)
