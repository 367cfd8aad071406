#include "render/live_metrics.h"

#include "core/error.h"
#include "core/random.h"
#include "embedded/view_shaders.h"
#include "gl/context.h"

namespace texelnet::render {

UMatrixPass::UMatrixPass(const som::Grid& grid)
    : program_({shaders::u_matrix_comp}), size_(grid.width, grid.height) {
  Matrix<float> neighbours(grid.units(), 8, -1);
  for (int unit = 0; unit < grid.units(); ++unit) {
    std::ranges::copy(grid.neighbours(unit), &neighbours(unit, 0));
  }
  neighbours_.write(neighbours);
  values_.reserve(Index{sizeof(float)} * grid.units());
}

void UMatrixPass::measure(const BufferRows& units) {
  range_ = {INFINITY, 0};
  extremes_.write(MatrixView<const float>(&range_.x, 1, 2, 2));
  units.buffer->bind(0);
  neighbours_.bind(1);
  values_.bind(2);
  extremes_.bind(3);
  program_.set("columns", units.stride).dispatch(size_);
  glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
  extremes_.read({&range_.x, 1, 2, 2});
}

QuantisationErrorPass::QuantisationErrorPass(const data::Rows& rows, Index units)
    : program_({shaders::nearest_comp}) {
  constexpr Index longest_loop = 65'000;  // llvmpipe ends one soon after
  if (rows.columns() > longest_loop) throw Error("rows of more than 65,000 values cannot be drawn");
  const Index multiply_adds = gl::is_software() ? 20'000'000 : 300'000'000;
  const Index count =
      std::min(std::clamp<Index>(multiply_adds / units / rows.columns(), 32, 2048), rows.rows());
  sample_ = rows.gather(count, [&](Index i) { return shuffled(i, rows.rows(), 0); });
  cells_.write(transposed(sample_.view()));
  program_.set("rows", int(count)).set("columns", int(rows.columns()));
}

float QuantisationErrorPass::measure(const BufferRows& units, float power) {
  Matrix<float> squares(sample_.rows(), 1, INFINITY);
  nearest_.write(squares);
  units.buffer->bind(0);
  cells_.bind(1);
  nearest_.bind(2);
  program_.set("unit_count", units.count)
      .set("stride", units.stride)
      .set("presence", units.presence);
  constexpr int most = 4 * 65'535;  // in one dispatch
  for (int first = 0; first < units.count; first += most) {
    program_.set("first_unit", first)
        .dispatch(
            {divide_up(sample_.rows(), 32), divide_up(std::min(units.count - first, most), 4)});
  }
  nearest_.read(squares);
  double sum = 0;
  for (const float square : squares.values()) sum += std::pow(square, power / 2);
  return float(std::pow(sum / double(squares.size()), 1 / power));
}

}  // namespace texelnet::render
