# Shared, with all else hidden, so that our GL loader cannot clash with the caller's.
add_library(texelnet_library SHARED texture_extractor.cpp)
add_library(texelnet::texelnet ALIAS texelnet_library)
target_include_directories(texelnet_library PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(texelnet_library PRIVATE texelnet_mlp_gl texelnet_io)
target_link_options(texelnet_library PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
set_target_properties(texelnet_library PROPERTIES
  OUTPUT_NAME texelnet CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
texelnet_warnings(texelnet_library)
