// A program with its own window and OpenGL context. It hands texelnet a texture each frame, and
// shows the texture that comes back: the text that `ink` finds, or what another network makes of
// the picture. Hold the space bar to see the picture itself.

#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>
#include <leptonica/allheaders.h>
#include <texelnet/texture_network.h>

#include <cstdio>
#include <exception>

namespace {

GLuint upload(PIX* rgb) {
  GLuint texture = 0;
  glCreateTextures(GL_TEXTURE_2D, 1, &texture);
  glTextureStorage2D(texture, 1, GL_RGB8, pixGetWidth(rgb), pixGetHeight(rgb));
  glTextureSubImage2D(texture, 0, 0, 0, pixGetWidth(rgb), pixGetHeight(rgb), GL_RGBA,
                      GL_UNSIGNED_INT_8_8_8_8, pixGetData(rgb));
  return texture;
}

void show(GLFWwindow* window, PIX* rgb, const char* model) {
  using texelnet::TextureNetwork;
  const TextureNetwork::Result original{upload(rgb), pixGetWidth(rgb), pixGetHeight(rgb)};
  TextureNetwork network(glfwGetProcAddress, model, TextureNetwork::Output::picture);

  GLuint source = 0;
  glCreateFramebuffers(1, &source);
  while (glfwWindowShouldClose(window) == GLFW_FALSE) {
    const TextureNetwork::Result shown =
        glfwGetKey(window, GLFW_KEY_SPACE) == GLFW_PRESS ? original : network.run(original.texture);

    int width = 0;
    int height = 0;
    glfwGetFramebufferSize(window, &width, &height);
    glNamedFramebufferTexture(source, GL_COLOR_ATTACHMENT0, shown.texture, 0);
    glBlitNamedFramebuffer(source, 0, 0, 0, shown.width, shown.height, 0, height, width, 0,
                           GL_COLOR_BUFFER_BIT, GL_LINEAR);
    glfwSwapBuffers(window);
    glfwWaitEvents();
  }
}

}  // namespace

int main(int argc, char** argv) {
  PIX* image = argc == 2 || argc == 3 ? pixRead(argv[1]) : nullptr;
  if (image == nullptr || glfwInit() == GLFW_FALSE) {
    std::fputs("usage: own-context IMAGE [NETWORK], on a display\n", stderr);
    return 2;
  }
  PIX* rgb = pixConvertTo32(image);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  GLFWwindow* window = glfwCreateWindow(800 * pixGetWidth(rgb) / pixGetHeight(rgb), 800, "texelnet",
                                        nullptr, nullptr);
  if (window == nullptr) {
    std::fputs("no window with OpenGL 4.5 could be opened\n", stderr);
    return 1;
  }
  glfwMakeContextCurrent(window);
  try {
    show(window, rgb, argc == 3 ? argv[2] : "ink");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
  glfwTerminate();
  pixDestroy(&rgb);
  pixDestroy(&image);
}
