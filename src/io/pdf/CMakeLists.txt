pkg_check_modules(lcms REQUIRED IMPORTED_TARGET lcms2)
pkg_check_modules(qpdf REQUIRED IMPORTED_TARGET libqpdf)
texelnet_module(io/pdf
  PUBLIC texelnet_io_file
  PRIVATE fmt::fmt PkgConfig::lcms PkgConfig::qpdf)
target_compile_definitions(texelnet_io_pdf PRIVATE POINTERHOLDER_TRANSITION=4)
