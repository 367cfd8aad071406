#include "mlp_gl/shader_export.h"

#include <fmt/core.h>
#include <glad/egl.h>
#include <glad/gl.h>

#include "core/error.h"
#include "support/networks.h"
#include "support/program.h"
#include "support/sample_page.h"

namespace texelnet::mlp_gl {
namespace {

/// A context of OpenGL ES 3.0, or of desktop OpenGL, in place of the current one while this lives.
class OtherContext {
 public:
  explicit OtherContext(bool embedded)
      : version_(embedded ? "#version 300 es\n" : "#version 330 core\n") {
    eglBindAPI(embedded ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
    const std::array<EGLint, 5> attributes{EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION,
                                           embedded ? 0 : 3, EGL_NONE};
    own_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes.data());
    REQUIRE(eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, own_) == EGL_TRUE);
    const std::string version = reinterpret_cast<const char*>(glGetString(GL_VERSION));
    CHECK_EQ(version.starts_with("OpenGL ES"), embedded);
  }
  ~OtherContext() {
    eglBindAPI(EGL_OPENGL_API);
    eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, before_);
    eglDestroyContext(display_, own_);
  }
  OtherContext(const OtherContext&) = delete;
  OtherContext& operator=(const OtherContext&) = delete;

  /// The bits of `value`, a float, at each pixel. `page` is a sampler.
  Matrix<float> draw(const std::string& functions, std::string_view value,
                     const GreyImage& page) const {
    const GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER,
           "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, "
           "0, 1); }");
    attach(program, GL_FRAGMENT_SHADER,
           fmt::format("{}\nuniform sampler2D page; out highp uvec4 bits;\n"
                       "void main() {{ ivec2 pixel = ivec2(gl_FragCoord.xy); bits = "
                       "uvec4(floatBitsToUint({})); }}",
                       functions, value));
    glLinkProgram(program);
    glUseProgram(program);

    const auto width = GLsizei(page.columns());
    const auto height = GLsizei(page.rows());
    std::array<GLuint, 4> names{};
    glGenFramebuffers(1, names.data());
    glGenVertexArrays(1, &names[1]);
    glGenTextures(2, &names[2]);
    glBindFramebuffer(GL_FRAMEBUFFER, names[0]);
    glBindVertexArray(names[1]);
    glBindTexture(GL_TEXTURE_2D, names[2]);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32UI, width, height, 0, GL_RGBA_INTEGER, GL_UNSIGNED_INT,
                 nullptr);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, names[2], 0);
    std::vector<Rgb> colours;
    for (const std::uint8_t tone : page.values()) colours.push_back({tone, tone, tone});
    glBindTexture(GL_TEXTURE_2D, names[3]);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, width, height, 0, GL_RGB, GL_UNSIGNED_BYTE,
                 colours.data());
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glViewport(0, 0, width, height);
    glDrawArrays(GL_TRIANGLES, 0, 3);

    std::vector<float> texels(4 * page.size(), NAN);
    glReadPixels(0, 0, width, height, GL_RGBA_INTEGER, GL_UNSIGNED_INT, texels.data());
    CHECK_EQ(glGetError(), GL_NO_ERROR);
    Matrix<float> values(height, width);
    for (Index i = 0; i < values.size(); ++i) values.values()[i] = texels[4 * i];
    return values;
  }

 private:
  void attach(GLuint program, GLenum stage, const std::string& body) const {
    const GLuint shader = glCreateShader(stage);
    const std::array sources{version_, body.c_str()};
    glShaderSource(shader, 2, sources.data(), nullptr);
    glCompileShader(shader);
    std::array<char, 500> log{};
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    CHECK_EQ(std::string(log.data()), "");
    glAttachShader(program, shader);
  }

  const char* version_;
  EGLDisplay display_ = eglGetCurrentDisplay();
  EGLContext before_ = eglGetCurrentContext();
  EGLContext own_;
};

}  // namespace

TEST_CASE_TEMPLATE("exported GLSL gives our answers in OpenGL ES 3.0 and OpenGL 3.3", P,
                   test::GlFragment) {
  const auto backend = P::open();
  const test::SamplePage page;
  const mlp::Network table = test::make_network({2, 5, 4, 3}, "relu,tanh,softmax");
  for (const bool embedded : {true, false}) {
    CAPTURE(embedded);
    const OtherContext context(embedded);
    const std::string code = export_glsl(page.model.network(), &page.model, "text");
    CHECK_LE(mlp::reference::largest_error(
                 context.draw(code, "text_window(page, pixel)", page.grey), page.expected),
             1e-5);
    const Matrix<float> tones =
        context.draw(code, "text_window(page, pixel) > text_threshold ? 0.0 : 255.0", page.grey);
    GreyImage mask(tones.rows(), tones.columns());
    std::ranges::copy(tones.values(), mask.values().begin());
    CHECK_EQ(page.wrong_pixels(mask), 0);

    const std::string caller =
        "float f(int i) { float y[3]; network(float[](0.5, 0.5), y); return y[i]; }";
    CHECK_LE(
        mlp::reference::largest_error(context.draw(export_glsl(table, nullptr, "network") + caller,
                                                   "f(pixel.x)", GreyImage(1, 3)),
                                      mlp::reference::run(table, Matrix<float>(1, 2, 0.5F))),
        1e-5);
  }
}

TEST_CASE("the exported user shader gives our mask in mpv [mpv]") {
  const test::Scratch folder;
  const test::SamplePage page;
  io::write_grey(folder / "page.png", page.grey, {});
  REQUIRE_EQ(test::run_program(folder, "mlp export paper -o text.hook").status, 0);
  folder.write(
      "shot.lua",
      "mp.register_event('playback-restart', function()\n"
      "  mp.commandv('screenshot-to-file', 'shot.png', 'window'); mp.command('quit') end)");
  const std::string command = fmt::format(
      "cd '{}' && timeout 100 xvfb-run -a mpv --no-config --really-quiet --vo=gpu "
      "--gpu-context=x11egl --gpu-sw=yes "
      "--osc=no --osd-level=0 --pause --glsl-shader=text.hook --script=shot.lua page.png",
      folder.path().string());
  REQUIRE_EQ(std::system(command.c_str()), 0);
  CHECK_EQ(page.wrong_pixels(io::read_page(folder / "shot.png").grey), 0);
}

TEST_CASE("names cannot become shader code") {
  const test::Scratch folder;
  const std::string attack = "*/ }\nvoid planted() {}\n//!HOOK OUTPUT";
  const mlp::Network network = test::make_network({1, 1}, "sigmoid");
  io::write_model(folder / "planted.model", io::MlpModel(network, {{attack}, {attack}, {attack}}));
  REQUIRE_EQ(test::run_program(folder, "mlp export planted.model -o out.glsl").status, 0);
  CHECK_EQ(io::read_file(folder / "out.glsl"), export_glsl(network, nullptr, "network"));
  for (const std::string name : {"f(){}", "a b", "", "9lives", "gl_Position", "a__b"}) {
    CHECK_THROWS_AS(export_glsl(network, nullptr, name), UsageError);
  }
}

}  // namespace texelnet::mlp_gl
