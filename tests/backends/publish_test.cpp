#include "gl/context.h"
#include "support/files.h"
#include "support/maps.h"

namespace texelnet::backends {
namespace {

Matrix<float> read_back(const gl::Buffer& buffer, Index rows, Index columns) {
  Matrix<float> values(rows, columns, NAN);
  buffer.read(values);
  gl::check_errors();
  return values;
}

void check_map(const std::string& name) {
  const auto context = gl::Context::acquire();
  const auto backend = open_som(name);
  const Matrix<float> rows = test::make_rows(100, 5);
  const Matrix<float> start = test::make_rows(12, 5, 7);
  const auto trainer = backend->make_trainer({rows, start, {.grid = {4, 3}}});
  const auto shared = make_shared_buffer(*backend, 12, 5);
  trainer->publish(*shared);
  const gl::Buffer& drawn = shared->front();
  trainer->step(2);
  trainer->publish(*shared);
  CHECK((read_back(drawn, 12, 5) == start));
  CHECK((read_back(shared->front(), 12, 5) == trainer->units()));
  CHECK((trainer->units() != start));
  const auto small = make_shared_buffer(*backend, 11, 5);
  test::check_mentions(test::error_of([&] { trainer->publish(*small); }), "too small");
}

void check_network(const std::string& name) {
  const auto context = gl::Context::acquire();
  const auto backend = open({name});
  const Matrix<float> inputs = test::make_rows(50, 3);
  const Matrix<float> targets = test::make_rows(50, 1);
  const auto trainer =
      backend->make_trainer({test::make_network({3, 1}, "tanh"), {inputs, targets}});
  const auto shared = make_shared_buffer(*backend, 1, 4);
  trainer->step(3);
  trainer->publish(*shared);
  CHECK(std::ranges::equal(read_back(shared->front(), 1, 4).values(), trainer->state().parameters));
}

}  // namespace

TEST_CASE_TEMPLATE("CPU trainers publish into the buffer that is not being drawn", P,
                   test::GlCompute) {
  check_map("cpu");
  check_network("cpu");
}

TEST_CASE_TEMPLATE("CUDA trainers publish into registered buffers", P, test::CudaFp32) {
  check_map("cuda");
  check_network("cuda");
}

}  // namespace texelnet::backends
