#include <future>

#include "gl/context.h"
#include "gng/drawn.h"
#include "render/live_metrics.h"
#include "som/map.h"
#include "som/reference.h"
#include "support/clouds.h"
#include "support/files.h"
#include "support/maps.h"

namespace texelnet::backends {
namespace {

Matrix<float> read_back(const gl::Buffer& buffer, Index rows, Index columns) {
  Matrix<float> values(rows, columns, NAN);
  buffer.read(values);
  return values;
}

Matrix<float> read_back(const gl::Texture& texture) {
  Matrix<float> values(texture.size().y, texture.size().x, NAN);
  texture.read({0, 0, values.columns(), values.rows()}, values.view());
  return values;
}

void check_map(const std::string& name, bool through_host) {
  const auto backend = open_som(name);
  const Matrix<float> rows = test::make_rows(100, 5);
  const Matrix<float> start = test::make_rows(12, 5, 7);
  const auto trainer = backend->make_trainer({rows, start, {.grid = {4, 3}}});
  const auto sharing = make_sharing(*backend, through_host);
  CHECK_EQ(sharing->detour().empty(), name == "cuda" && !through_host);
  const auto shared = sharing->make_buffer(12, 5);
  CHECK(!shared->flip());
  trainer->publish(*shared);
  CHECK(shared->flip());
  std::async(std::launch::async, [&] {
    trainer->step(2);
    trainer->publish(*shared);
  }).get();
  CHECK((read_back(shared->front(), 12, 5) == start));
  CHECK(shared->flip());
  CHECK((read_back(shared->front(), 12, 5) == trainer->units()));
  CHECK((trainer->units() != start));
  const auto small = sharing->make_buffer(11, 5);
  test::check_mentions(test::error_of([&] { trainer->publish(*small); }), "too small");
}

void check_network(const std::string& name) {
  const auto backend = open({name});
  const Matrix<float> inputs = test::make_rows(50, 3);
  const Matrix<float> targets = test::make_rows(50, 1);
  const auto trainer =
      backend->make_trainer({test::make_network({3, 1}, "tanh"), {inputs, targets}});
  const auto shared = make_sharing(*backend)->make_buffer(1, 4);
  trainer->step(3);
  trainer->publish(*shared);
  shared->flip();
  CHECK(std::ranges::equal(read_back(shared->front(), 1, 4).values(), trainer->state().parameters));
}

/// The second of two streams learns; the first has no graph.
void check_gas(const std::string& name) {
  namespace drawn = gng::drawn;
  const auto backend = open_gng(name);
  const gng::Points points = test::make_points(2000, 3);
  const auto gas =
      backend->make_gas({.max_nodes = 90, .lambda = 40, .max_age = 20}, gng::Search::indexed, 2);
  gas->load(1, gng::first_graph(points, 0));
  gas->show(1, points);
  gas->step(std::array<Index, 2>{0, 3000});
  const auto shared = make_sharing(*backend)->make_buffer(180, drawn::columns);
  gas->publish(*shared);
  shared->flip();
  const Matrix<float> rows = read_back(shared->front(), 180, drawn::columns);

  const gng::Graph graph = gas->graph(1);
  std::multiset<std::pair<int, int>> wanted;
  std::multiset<std::pair<int, int>> found;
  for (const gng::Edge& edge : graph.edges)
    wanted.emplace(graph.slots[edge.a], graph.slots[edge.b]);
  int node = 0;
  for (int row = 0; row < 180; ++row) {
    if (rows(row, drawn::degree) == 0) continue;
    REQUIRE_EQ(row - 90, graph.slots.at(node));
    CHECK(std::ranges::equal(rows.row(row).first(3), graph.nodes.values.row(node++).first(3)));
    for (const float other : rows.row(row).subspan(drawn::first_link)) {
      if (other >= 0) found.emplace(std::min(row - 90, int(other)), std::max(row - 90, int(other)));
    }
  }
  CHECK_EQ(node, gas->count_nodes(1));
  CHECK((found == wanted));
}

void check_trainers(const std::string& name) {
  const auto context = gl::Context::acquire(0);
  check_map(name, false);
  check_map(name, true);
  check_network(name);
  check_gas(name);
}

}  // namespace

TEST_CASE_TEMPLATE("CPU trainers publish into the buffer that is not being drawn", P,
                   test::GlCompute) {
  check_trainers("cpu");
}

TEST_CASE_TEMPLATE("CUDA trainers publish into registered buffers", P, test::CudaFp32) {
  check_trainers("cuda");
}

TEST_CASE_TEMPLATE("a page's output reaches a texture", P, ALL_PATHS) {
  const auto context = gl::Context::acquire(0);
  const auto backend = P::open();
  const auto engine = backend->load(test::make_image_model(2, {8}, "tanh,sigmoid"));
  const GreyImage page = test::make_noise(61, 35);
  engine->upload(page);
  engine->run(true);
  const auto texture = make_sharing(*backend)->make_texture(GL_R32F, {61, 35});
  const Index before = downloaded_bytes();
  engine->publish(*texture);
  CHECK_LE(downloaded_bytes() - before, sizeof(int));  // fp16's flag for an overflow
  GreyImage mask(35, 61);
  Matrix<float> probability(35, 61);
  engine->download({0, 0, 61, 35}, {mask, probability});
  CHECK((read_back(*texture) == probability));
}

TEST_CASE_TEMPLATE("CUDA reads a page that GL has drawn", P, test::CudaFp32) {
  const auto context = gl::Context::acquire(0);
  const auto backend = P::open();
  const auto engine = backend->load(test::make_image_model(2, {8}, "tanh,sigmoid"));
  const auto result = [&] {
    GreyImage mask(35, 61);
    engine->run(false);
    engine->download({0, 0, 61, 35}, {mask});
    return mask;
  };
  for (const bool through_host : {false, true}) {
    GreyImage page = test::make_noise(61, 35);
    const auto texture = make_sharing(*backend, through_host)->make_texture(GL_R8, {61, 35});
    texture->write(page);
    engine->upload(page);
    const GreyImage before = result();

    const gl::Framebuffer target = gl::Framebuffer::of_textures(std::array{texture->id()});
    glEnable(GL_SCISSOR_TEST);
    glScissor(10, 5, 20, 15);
    glClearNamedFramebufferfv(target.id(), GL_COLOR, 0, std::array<float, 4>{}.data());
    glDisable(GL_SCISSOR_TEST);
    engine->reload(*texture);
    const GreyImage from_texture = result();
    copy(GreyImage(15, 20), page.view().block({10, 5, 20, 15}));
    engine->upload(page);
    CHECK((from_texture == result()));
    CHECK((from_texture != before));
  }
}

TEST_CASE_TEMPLATE("the shaders' U-matrix and error match the reference", P, test::GlCompute) {
  const auto context = gl::Context::acquire();
  for (const som::Grid grid : {som::Grid{7, 5}, {6, 4, true, true}, {1, 1}}) {
    const Matrix<float> units = test::make_rows(grid.units(), 19, 7);
    gl::Buffer buffer;
    buffer.write(units);
    render::UMatrixPass u_matrix(grid);
    u_matrix.measure({&buffer, grid.units(), 19});
    const std::vector<float> expected = som::u_matrix(grid, units);
    const Matrix<float> found = read_back(u_matrix.values(), 1, grid.units());
    for (int unit = 0; unit < grid.units(); ++unit)
      CHECK_LE(std::abs(found(0, unit) - expected[unit]), 1e-5);
    CHECK_EQ(u_matrix.range().y, std::ranges::max(found.values()));
    CHECK_EQ(u_matrix.range().x, std::ranges::min(found.values()));

    Matrix<float> rows = test::make_rows(77, 19);
    rows(3, 4) = NAN;
    double sum = 0;
    for (Index row = 0; row < 77; ++row) {
      double least = INFINITY;
      for (int unit = 0; unit < grid.units(); ++unit) {
        least = std::min(least,
                         som::reference::distance(rows.row(row), units.row(unit), som::euclidean));
      }
      sum += least;
    }
    CHECK_LE(std::abs(render::QuantisationErrorPass(rows, grid.units())
                          .measure({&buffer, grid.units(), 19}, 1) -
                      sum / 77),
             1e-5);
  }
}

}  // namespace texelnet::backends
