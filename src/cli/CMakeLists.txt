file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(texelnet ${sources})
target_link_libraries(texelnet PRIVATE
  texelnet_bench texelnet_jobs texelnet_manual texelnet_mpi CLI11::CLI11 fmt::fmt)
target_compile_definitions(texelnet PRIVATE TEXELNET_VERSION="${PROJECT_VERSION}")
set_target_properties(texelnet PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
texelnet_warnings(texelnet)
texelnet_optimise_lightly(texelnet)

# See openmp_spin.cpp. Libraries that are loaded later must find this same OpenMP.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_link_options(texelnet PRIVATE LINKER:--whole-archive,-l:libgomp.a,--no-whole-archive
    LINKER:--export-dynamic-symbol=GOMP_*,--export-dynamic-symbol=omp_*)
endif()
