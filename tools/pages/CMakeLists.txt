texelnet_module(pages
  PUBLIC texelnet_core glm::glm
  PRIVATE Freetype::Freetype)
