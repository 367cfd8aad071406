texelnet_module(clean
  PUBLIC texelnet_io_image texelnet_ocr
  PRIVATE fmt::fmt PkgConfig::leptonica)
