texelnet_module(text/pages
  SOURCES font.cpp canvas.cpp scanner.cpp compositor.cpp magazine.cpp generator.cpp wear.cpp
  PUBLIC texelnet_core glm::glm
  PRIVATE Freetype::Freetype)
