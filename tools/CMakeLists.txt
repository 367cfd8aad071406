add_subdirectory(pages)

add_executable(make-pages EXCLUDE_FROM_ALL make_pages.cpp corpus.cpp)
add_executable(train-ink EXCLUDE_FROM_ALL ink/main.cpp ink/recipe.cpp ink/training.cpp corpus.cpp)
target_link_libraries(train-ink PRIVATE texelnet_extract OpenMP::OpenMP_CXX)
foreach(tool make-pages train-ink)
  target_link_libraries(${tool} PRIVATE texelnet_io_image texelnet_pages CLI11::CLI11 fmt::fmt)
  texelnet_warnings(${tool})
endforeach()
