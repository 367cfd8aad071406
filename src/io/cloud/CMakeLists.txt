texelnet_module(io/cloud
  PUBLIC texelnet_io_image texelnet_io_table texelnet_gng
  PRIVATE fmt::fmt PkgConfig::lzf)
