# Shared, with all else hidden, so that our GL loader cannot clash with the caller's.
add_library(texelnet_library SHARED page_extractor.cpp texture_extractor.cpp texture_network.cpp)
add_library(texelnet::texelnet ALIAS texelnet_library)
target_sources(texelnet_library PUBLIC FILE_SET HEADERS BASE_DIRS "${PROJECT_SOURCE_DIR}/include"
  FILES "${PROJECT_SOURCE_DIR}/include/texelnet/page_extractor.h"
        "${PROJECT_SOURCE_DIR}/include/texelnet/texture_extractor.h"
        "${PROJECT_SOURCE_DIR}/include/texelnet/texture_network.h")
target_compile_features(texelnet_library PUBLIC cxx_std_17)
target_link_libraries(texelnet_library PRIVATE texelnet_extract)
target_link_options(texelnet_library PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
set_target_properties(texelnet_library PROPERTIES
  OUTPUT_NAME texelnet EXPORT_NAME texelnet VERSION ${PROJECT_VERSION} SOVERSION 0
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
texelnet_warnings(texelnet_library)
