#include "mlp_gl/shader_export.h"

#include <fmt/core.h>
#include <glad/egl.h>
#include <glad/gl.h>

#include "core/error.h"
#include "graph/reference.h"
#include "mlp/picture_graph.h"
#include "mlp_gl/graph_builder.h"
#include "mlp_gl/graph_export.h"
#include "mlp_gl/size_rule.h"
#include "support/graphs.h"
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

  /// Checks that the shader compiles with no message.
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

 private:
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

TEST_CASE_TEMPLATE("a graph's exported passes compile in OpenGL ES 3.0 and OpenGL 3.3", P,
                   test::GlFragment) {
  const auto backend = P::open();
  for (const bool embedded : {true, false}) {
    const OtherContext context(embedded);
    for (const int seed : {1, 2, 3}) {
      CAPTURE(seed);
      const GlslPasses passes = export_glsl_passes({test::random_graph(seed)});
      for (std::size_t k = 0; k < nlohmann::json::parse(passes.manifest)["passes"].size(); ++k) {
        context.attach(glCreateProgram(), GL_FRAGMENT_SHADER,
                       fmt::format("#define PASS {}\n{}", k, passes.shaders));
      }
    }
  }
}

TEST_CASE("a size rule is exact for the usual sizes, and never too small") {
  const graph::Extent side = graph::Extent::width();
  const graph::Extent half = ((side + 1) / 2).floor();
  const graph::Extent uneven = half + (side / 3).floor() * 5;
  for (const graph::Extent& extent : {side * 3, side - 4, half, (half / 16).ceil() * 32 - 7,
                                      (side * 1.5).floor(), graph::Extent(1), uneven}) {
    CAPTURE(extent.text());
    const SizeRule rule = SizeRule::fit(extent);
    CHECK_EQ(rule.is_exact, extent != uneven);
    Index wrong = 0;
    for (Index length = 1; length < 9000; length += 7) {
      const Index size =
          rule.factor * std::lround(rule.scale * double(length) + rule.offset) + rule.extra;
      const Index right = extent.evaluate(length, 1);
      wrong += Index(rule.is_exact ? size != right : size < right);
    }
    CHECK_EQ(wrong, 0);
  }
}

TEST_CASE("a text model as a graph gives its mask, with the threshold itself as ground") {
  mlp::GraphModel model{test::GraphBuilder(3).convolve(2, 1).graph()};
  graph::Pass pass = model.graph.passes()[0];
  pass.weights = {1, 0, 0, 0, 1, 0};
  pass.biases = {0, 0};
  model.graph = test::GraphBuilder(3).add(pass).graph();
  model.page = {0.25F};
  graph::Image<float> picture(3, 3, 1);
  picture.values = {0.2F, 1, 1, 0.25F, 1, 1, 0.2501F, 0, 0};
  CHECK((graph::run_reference(mlp::picture_graph(model), picture.view()).values ==
         std::vector<double>{1, 1, 1, 1, 1, 1, 0, 0, 0}));
}

TEST_CASE("mlp export writes a graph's files, and refuses what a host cannot show") {
  const test::Scratch folder;
  io::write_model(folder / "two.model", mlp::GraphModel{test::GraphBuilder::small_unet(3, 2)});
  const nlohmann::json summary =
      test::run_program(folder, "mlp export two.model -o two.glsl --json").json();
  CHECK_EQ(summary["files"].dump(), R"(["two.glsl","two.json","two.bin"])");
  const auto manifest = nlohmann::json::parse(io::read_file(folder / "two.json"));
  CHECK_EQ(manifest["passes"].size(), 4);
  CHECK_EQ(manifest["planes"].back()["channels"].get<int>(), 2);
  CHECK_EQ(file_size(folder / "two.bin"), manifest["weights"]["height"].get<Index>() * 1024 * 16);
  test::run_program(folder, "mlp export two.model -o two.html")
      .check_refusal(1, {"two.model", "takes 3 and gives 2"});
  CHECK_FALSE(exists(folder / "two.html"));
  CHECK_EQ(test::run_program(folder, "mlp export paper -o paper.html").status, 0);
  CHECK_EQ(test::run_program(folder, "mlp export ink -o ink.html").status, 0);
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
