# UBSan's checks of every pointer would double the time of the build, and ASan finds most of the
# same faults. Alignment is checked where bytes are read from files.
if(TEXELNET_SANITIZE)
  add_compile_options(-Og -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-sanitize=alignment,null,object-size,pointer-overflow,vptr)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# texelnet_warnings(TARGET)
function(texelnet_warnings target)
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers>
    $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>)
  if(TEXELNET_WERROR)
    target_compile_options(${target} PRIVATE
      $<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
  endif()
endfunction()

# texelnet_optimise_lightly(TARGET)
#
# For code that does little arithmetic, and would only keep the optimiser busy.
function(texelnet_optimise_lightly target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# texelnet_module(NAME [EXCLUDE files...] [PUBLIC libraries...] [PRIVATE libraries...])
#
# Makes the sources of the current folder the library texelnet_NAME, with slashes as underscores.
# Its headers are reached as "NAME/header.h" through a link in a folder of its own, which only the
# targets that depend on it search. So an include that points the wrong way fails to build.
function(texelnet_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "EXCLUDE;PUBLIC;PRIVATE")
  string(REPLACE "/" "_" target "texelnet_${name}")
  set(root "${PROJECT_BINARY_DIR}/include/${target}")
  cmake_path(GET name PARENT_PATH parent)
  file(MAKE_DIRECTORY "${root}/${parent}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${root}/${name}" SYMBOLIC)

  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp *.cu)
  list(REMOVE_ITEM sources "" ${arg_EXCLUDE})
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC "${root}")
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  texelnet_warnings(${target})
  if(TEXELNET_SANITIZE AND name MATCHES "^io/(cloud|file|image|table)$")
    target_compile_options(${target} PRIVATE -fsanitize=alignment)
  elseif(TEXELNET_SANITIZE AND name MATCHES "^(mlp|graph|som|gng)$")
    target_compile_options(${target} PRIVATE -O1)  # The tests would wait for their references.
  elseif(name MATCHES "^(io/model|jobs|manual|render|viewer)$")
    texelnet_optimise_lightly(${target})
  endif()
endfunction()

# texelnet_embed(TARGET HEADER NAMESPACE FILE...)
#
# Gives TARGET a header with one std::string_view for each file: layer.frag becomes layer_frag.
function(texelnet_embed target header namespace)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded/${header}")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Embed.cmake")
  add_custom_command(OUTPUT "${output}"
    COMMAND ${CMAKE_COMMAND} "-DOUTPUT=${output}" "-DNAMESPACE=${namespace}" "-DFILES=${ARGN}"
            -P "${script}"
    DEPENDS ${ARGN} "${script}" VERBATIM)
  target_sources(${target} PRIVATE "${output}")
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

# texelnet_per_processor(FILE...)
#
# Highway compiles these once for each kind of processor, so a unity build must leave them apart.
function(texelnet_per_processor)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  if(TEXELNET_SANITIZE)  # This check would keep every vector in memory.
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS
                                "-O2;-fno-sanitize-address-use-after-scope")
  endif()
endfunction()
