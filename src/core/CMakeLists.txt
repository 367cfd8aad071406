texelnet_module(core SOURCES error.cpp strings.cpp PRIVATE fmt::fmt)
