texelnet_module(gl
  SOURCES context.cpp objects.cpp program.cpp saved_state.cpp shared_buffer.cpp sharing.cpp
  PUBLIC texelnet_core texelnet_glad glm::glm
  PRIVATE fmt::fmt)
