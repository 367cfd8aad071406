add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
set(CMAKE_UNITY_BUILD OFF)

# texelnet_hopper_source(TARGET FILE)
#
# Hopper's own instructions need the target sm_90a, which no other GPU can run.
function(texelnet_hopper_source target file)
  add_library(${target}_hopper OBJECT ${file})
  set_target_properties(${target}_hopper PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_options(${target}_hopper PRIVATE -gencode=arch=compute_90a,code=sm_90a)
  target_include_directories(${target}_hopper PRIVATE
    $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  texelnet_warnings(${target}_hopper)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_hopper>)
endfunction()

foreach(module runtime interop matmul graph mlp som gng)
  add_subdirectory(${module})
endforeach()
