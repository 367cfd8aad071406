find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(texelnet_python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN texelnet ${sources})
target_link_libraries(texelnet_python PRIVATE texelnet_extract texelnet_jobs fmt::fmt
                                              OpenMP::OpenMP_CXX)
target_link_options(texelnet_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
target_compile_definitions(texelnet_python PRIVATE TEXELNET_VERSION="${PROJECT_VERSION}")
texelnet_warnings(texelnet_python)

if(SKBUILD)
  install(TARGETS texelnet_python DESTINATION texelnet COMPONENT python)
endif()

# build/python is a package to put on PYTHONPATH.
set(package "${PROJECT_BINARY_DIR}/python/texelnet")
set_target_properties(texelnet_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}")
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/texelnet" texelnet/*.py*)
foreach(source IN LISTS sources)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/texelnet/${source}" "${package}/${source}" SYMBOLIC)
endforeach()
