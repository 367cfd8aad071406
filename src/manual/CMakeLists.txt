texelnet_module(manual
  PRIVATE texelnet_core fmt::fmt)
target_compile_definitions(texelnet_manual PRIVATE TEXELNET_VERSION="${PROJECT_VERSION}")
