texelnet_module(gl
  PUBLIC texelnet_core texelnet_glad glm::glm
  PRIVATE fmt::fmt)
