texelnet_module(gl
  SOURCES context.cpp objects.cpp program.cpp
  PUBLIC texelnet_core texelnet_glad glm::glm
  PRIVATE fmt::fmt)
