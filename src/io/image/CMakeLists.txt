find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
# Only its header is needed to build: heif_reader.cpp loads the library.
pkg_check_modules(heif REQUIRED libheif)

texelnet_module(io/image
  PUBLIC texelnet_io_file texelnet_io_pdf texelnet_io_process
  PRIVATE fmt::fmt PkgConfig::leptonica PkgConfig::exif JPEG::JPEG PNG::PNG TIFF::TIFF ZLIB::ZLIB
          PkgConfig::highway ${CMAKE_DL_LIBS})
texelnet_per_processor(luma.cpp)
target_include_directories(texelnet_io_image SYSTEM PRIVATE ${heif_INCLUDE_DIRS})
