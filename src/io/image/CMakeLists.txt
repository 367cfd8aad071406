texelnet_module(io/image
  PUBLIC texelnet_io_file texelnet_io_process
  PRIVATE fmt::fmt PkgConfig::leptonica PkgConfig::exif TIFF::TIFF ZLIB::ZLIB)
