#pragma once

#include <memory>
#include <string>

namespace texelnet {

/// Finds the text in a texture, inside a program that has its own OpenGL context.
///
/// Make it, use it and destroy it while that context is current. The context must offer OpenGL 4.5,
/// and have no error pending. Nothing is read back, and every binding is left as it was.
/// Failures throw std::runtime_error.
class __attribute__((visibility("default"))) TextureExtractor {
 public:
  using Function = void (*)();
  /// glfwGetProcAddress, eglGetProcAddress or the like.
  using Loader = Function (*)(const char* name);

  /// Which edge of the page row 0 of a texture is.
  enum class FirstRow { top, bottom };

  /// `model` is a bundled model's name, or the path of a file. The mask is the network's own,
  /// without the guard that `texelnet extract` adds to `ink`.
  explicit TextureExtractor(Loader loader, const std::string& model = "paper",
                            FirstRow first_row = FirstRow::top);
  ~TextureExtractor();
  TextureExtractor(TextureExtractor&&) noexcept;
  TextureExtractor& operator=(TextureExtractor&&) noexcept;

  /// Takes a GL_TEXTURE_2D, red or colour, with values from 0 to 1 and no sRGB format. Returns a
  /// GL_R8 texture of the same size: 0 where there is text, and 1 elsewhere. That texture belongs
  /// to this object, and holds the result until the next call.
  unsigned extract(unsigned page);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace texelnet
