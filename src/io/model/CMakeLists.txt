texelnet_module(io/model
  PUBLIC texelnet_io_file texelnet_mlp texelnet_som texelnet_gng
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json onnx_proto ZLIB::ZLIB)
