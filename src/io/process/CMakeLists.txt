texelnet_module(io/process
  PUBLIC texelnet_core
  PRIVATE fmt::fmt)
