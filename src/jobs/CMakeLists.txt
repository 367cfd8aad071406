texelnet_module(jobs
  PUBLIC texelnet_extract texelnet_io_cloud
  PRIVATE fmt::fmt)
