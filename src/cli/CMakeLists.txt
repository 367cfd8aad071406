file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(texelnet ${sources})
target_link_libraries(texelnet PRIVATE
  texelnet_bench texelnet_jobs texelnet_manual texelnet_mpi CLI11::CLI11 fmt::fmt)
target_compile_definitions(texelnet PRIVATE TEXELNET_VERSION="${PROJECT_VERSION}")
set_target_properties(texelnet PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
texelnet_warnings(texelnet)
