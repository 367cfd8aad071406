add_subdirectory(pages)

add_executable(make-pages EXCLUDE_FROM_ALL make_pages.cpp corpus.cpp)
target_link_libraries(make-pages PRIVATE texelnet_io_image texelnet_pages CLI11::CLI11 fmt::fmt)
texelnet_warnings(make-pages)
