#pragma once

#include <memory>
#include <string>

namespace texelnet {

/// Runs an image network from texture to texture, inside a program that has its own OpenGL context.
///
/// Make it, use it and destroy it while that context is current. The context must offer OpenGL 4.5,
/// and have no error pending. Nothing is read back, and every binding is left as it was.
/// Failures throw std::runtime_error.
class __attribute__((visibility("default"))) TextureNetwork {
 public:
  using Function = void (*)();
  /// glfwGetProcAddress, eglGetProcAddress or the like.
  using Loader = Function (*)(const char* name);

  enum class Output {
    /// The network's own channels. Unused ones are 0, and an unused alpha is 1.
    values,
    /// RGB, as `texelnet mlp run` makes it of a picture: a luma network's result gets the input's
    /// colour, and a text model gives its mask.
    picture,
  };

  /// Which edge of the picture row 0 of a texture is.
  enum class FirstRow { top, bottom };

  /// The texture belongs to this object, and holds the result until the next call.
  struct Result {
    unsigned texture;
    int width, height;
  };

  /// `model` is a bundled model's name, or the path of an ONNX file or of a model file.
  TextureNetwork(Loader loader, const std::string& model, Output output = Output::values,
                 FirstRow first_row = FirstRow::top);
  ~TextureNetwork();
  TextureNetwork(TextureNetwork&&) noexcept;
  TextureNetwork& operator=(TextureNetwork&&) noexcept;

  /// Takes a GL_TEXTURE_2D of any size and any format that is not an integer one, and gives one of
  /// GL_RGBA32F. A network with one input gets the luma of a colour texture, and one with three
  /// gets a red texture as grey. More than four channels, in or out, are a GL_TEXTURE_2D_ARRAY with
  /// four in each layer. The first call with a new size may compile shaders.
  Result run(unsigned texture);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace texelnet
