# Only Tesseract's header is needed here: the library is opened when a job first asks for it.
pkg_check_modules(tesseract REQUIRED tesseract>=5)
texelnet_module(ocr
  PUBLIC texelnet_io_pdf
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
target_include_directories(texelnet_ocr SYSTEM PRIVATE ${tesseract_INCLUDE_DIRS})
