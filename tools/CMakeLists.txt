add_executable(make-pages EXCLUDE_FROM_ALL make_pages.cpp)
target_link_libraries(make-pages PRIVATE
  texelnet_io texelnet_text_pages CLI11::CLI11 fmt::fmt)
texelnet_warnings(make-pages)
