find_package(doctest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(texelnet-tests ${sources})
target_include_directories(texelnet-tests PRIVATE .)
target_link_libraries(texelnet-tests PRIVATE
  texelnet_bench texelnet_jobs texelnet_mpi texelnet_pages texelnet::texelnet
  doctest::doctest fmt::fmt OpenMP::OpenMP_CXX PkgConfig::highway ZLIB::ZLIB)
target_compile_options(texelnet-tests PRIVATE -O0)  # They mostly wait for the compiler.
target_compile_definitions(texelnet-tests PRIVATE
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS TEXELNET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_target_properties(texelnet-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(texelnet-tests texelnet)
texelnet_warnings(texelnet-tests)

# Only the schedulers are compiled again for ThreadSanitizer, and take the place of their twins in
# the libraries. It cannot follow OpenMP's threads, so run this with OMP_NUM_THREADS=1.
set(schedulers extract/batch.cpp extract/inference_pool.cpp gng/tracking.cpp
               viewer/training_thread.cpp)
list(TRANSFORM schedulers PREPEND "${PROJECT_SOURCE_DIR}/src/")
add_executable(texelnet-thread-tests EXCLUDE_FROM_ALL
  main.cpp support/files.cpp threads/schedulers_test.cpp ${schedulers})
target_include_directories(texelnet-thread-tests PRIVATE .)
target_link_libraries(texelnet-thread-tests PRIVATE
  texelnet_viewer doctest::doctest fmt::fmt OpenMP::OpenMP_CXX)
target_compile_options(texelnet-thread-tests PRIVATE -fsanitize=thread -O0 -g1)
target_compile_definitions(texelnet-thread-tests PRIVATE TEXELNET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_options(texelnet-thread-tests PRIVATE -fsanitize=thread LINKER:-z,muldefs)
set_target_properties(texelnet-thread-tests PROPERTIES
  EXPORT_COMPILE_COMMANDS OFF RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# A test's name ends in what it needs. Each need gets an entry, which can be reported as skipped.
function(add_group name)
  add_test(NAME ${name} COMMAND texelnet-tests ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

add_group(host "--test-case-exclude=*>,*[data],*[mpv],fuzz:*")
add_group(fuzz "--test-case=fuzz:*")
add_group(host.mpv "--test-case=*[mpv]")
add_group(host.data "--test-case=*[data]" "--test-case-exclude=*>")
foreach(path cpu gl-passes gl-fragment gl-compute cuda-fp32 cuda-fp16)
  add_group(${path} "--test-case=*<${path}>" "--test-case-exclude=*[data]*,*[mpi]*")
  add_group(${path}.data "--test-case=*[data]<${path}>")
endforeach()
foreach(path cpu cuda-fp32)
  add_group(${path}.mpi "--test-case=*[mpi]<${path}>")
endforeach()

# Each script takes the program's path, and is named after its file: peers/pages_test.py is
# peers.pages.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_test.py)
list(FILTER scripts EXCLUDE REGEX "^python/")
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "(.*)/(.*)_test.py" "\\1.\\2" name ${script})
  add_test(NAME ${name}
    COMMAND env python3 "${CMAKE_CURRENT_SOURCE_DIR}/${script}" $<TARGET_FILE:texelnet>)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()
# Mesa keeps some strings to the end, which look like leaks once GLX has unloaded it.
set_tests_properties(viewer.window PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)

# pytest exits with 5 if it has no test to run.
if(TEXELNET_PYTHON)
  # Without SCIPY_ARRAY_API, scikit-learn skips one of its checks.
  function(add_pytest name selection)
    add_test(NAME ${name} COMMAND "${Python_EXECUTABLE}" -m pytest -q -rs -p no:cacheprovider
                                  ${selection} "${CMAKE_CURRENT_SOURCE_DIR}/python")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 5 TIMEOUT 900 ENVIRONMENT
      "SCIPY_ARRAY_API=1;PYTHONPATH=${PROJECT_BINARY_DIR}/python;TEXELNET_PROGRAM=$<TARGET_FILE:texelnet>")
  endfunction()
  add_pytest(python "--ignore=${CMAKE_CURRENT_SOURCE_DIR}/python/gpu_test.py")
  add_pytest(python.gpu "-k gpu_test")
endif()

# GCC 12's ASan misreads a loaded library's thread-local block if it starts 16 bytes into a page, as
# that of llvmpipe's LLVM may, and the leak check then crashes (google/sanitizers#1322). Without the
# interception, leaks are still found.
if(TEXELNET_SANITIZE)
  get_property(tests DIRECTORY PROPERTY TESTS)
  set(options "ASAN_OPTIONS=path_list_append:intercept_tls_get_addr=0"
    "LSAN_OPTIONS=set:print_suppressions=0:suppressions='${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp'")
  set_tests_properties(${tests} PROPERTIES ENVIRONMENT_MODIFICATION "${options}")
endif()
