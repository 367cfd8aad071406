#include "gl/context.h"
#include "gl/objects.h"
#include "mlp/tiling.h"
#include "mlp_gl/gl_support.h"
#include "support/files.h"

namespace texelnet::mlp_gl {

TEST_CASE_TEMPLATE("layers, tables and pages may exceed the largest texture", P, GL_PATHS) {
  const auto backend = open_with<P>({.texture_size = 32, .buffer_bytes = 30'000});
  test::check_rows(*backend, test::make_network({70, 41, 67}, "tanh,softmax"),
                   test::make_rows(301, 70));
  test::check_rows(*backend, test::make_network({150, 45, 35}, "softmax,relu"),
                   test::make_rows(301, 150));
  test::check_page(*backend, test::make_image_model(5, {37}, "sigmoid,sigmoid"),
                   test::make_noise(90, 50));
}

TEST_CASE_TEMPLATE("a tiled layer may exceed a buffer and a dispatch", P, test::GlCompute) {
  const auto backend = open_with<P>({.buffer_bytes = 400'000, .work_per_draw = 1000});
  const mlp::Network network = test::make_network({300, 370, 131}, "relu,softmax");
  test::check_mentions(backend->load(network)->method(), "tiled");
  test::check_rows(*backend, network, test::make_rows(601, 300));
}

TEST_CASE_TEMPLATE("any texture width gives the same answer, in both arrangements", P,
                   test::GlPasses) {
  for (const bool paper : {false, true}) {
    for (const Index width : {1, 16, 100, 512, 1 << 20}) {
      const auto backend = open_with<P>({}, {width, paper});
      test::check_rows(*backend, test::make_network({9, 6, 5}, "sigmoid,softmax"),
                       test::make_rows(530, 9));
      test::check_page(*backend, test::make_image_model(5, {30}, "sigmoid,sigmoid"),
                       test::make_noise(37, 29));
    }
  }
  test::check_page(*open_with<P>({.texture_size = 32}, {16, true}),
                   test::make_image_model(5, {37}, "relu,tanh"), test::make_noise(50, 40));
}

TEST_CASE_TEMPLATE("nothing is read back between layers", P, test::GlPasses) {
  const auto backend = P::open();
  const auto engine = backend->load(test::make_image_model(2, {5, 4}, "relu,tanh,sigmoid"));
  const GreyImage page = test::make_noise(20, 20);
  engine->upload(page);
  static int reads = 0;
  static int draws = 0;
  const Substitute textures(glad_glGetTextureSubImage, [](auto...) { ++reads; });
  const Substitute buffers(glad_glGetNamedBufferSubData, [](auto...) { ++reads; });
  const Substitute quads(glad_glDrawArrays, [](auto...) { ++draws; });
  engine->run(false);
  CHECK_EQ(reads, 0);
  CHECK_EQ(draws, 5);  // gather, three layers, scatter
}

TEST_CASE_TEMPLATE("the work of one draw is bounded", P, test::GlFragment, test::GlCompute) {
  const auto backend = open_with<P>({.work_per_draw = 2'000'000});
  const mlp::ImageModel model = test::make_image_model(5, {30}, "sigmoid,sigmoid");
  const Index side = backend->load(model)->max_side();
  CHECK_LE(side * side * 1260, 2'000'000);
  CHECK_LE(backend->load(model.network())->max_rows() * 1260, 2'000'000);
  test::check_page(*backend, model, test::make_noise(100, 70));
}

TEST_CASE_TEMPLATE("the work of one pass is bounded", P, test::GlPasses) {
  const auto backend = open_with<P>({.work_per_draw = Index{1230} * 8 * 50});
  test::check_mentions(backend->load(test::make_image_model(5, {30}, "sigmoid,sigmoid"))->method(),
                       "texture width 50");
}

TEST_CASE_TEMPLATE("a lost device is an error, not a result", P, GL_PATHS) {
  const auto backend = P::open();
  const mlp::ImageModel model = test::make_image_model(1, {2}, "relu,sigmoid");
  const auto engine = backend->load(model);
  const GreyImage page = test::make_noise(8, 8);
  GreyImage mask(8, 8);
  mlp::run_page(*engine, model, page, {mask, {}});
  const Substitute lost(glad_glGetGraphicsResetStatus,
                        []() -> GLenum { return GL_GUILTY_CONTEXT_RESET; });
  test::check_mentions(test::error_of([&] {
                         mlp::run_page(*engine, model, page, {mask, {}});
                       }),
                       "device was lost");
}

}  // namespace texelnet::mlp_gl
