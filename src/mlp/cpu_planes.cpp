#include "mlp/cpu_planes.h"

namespace texelnet::mlp::cpu {
namespace {

using Run = std::array<float, block_samples>;

/// Gives `work(x, y, count)` every run of a plane. The caller has started the threads.
template <class Work>
void share_runs(const Cells& cells, Work work) {
#pragma omp for schedule(guided)
  for (int y = 0; y < cells.height; ++y) {
    for (int x = 0; x < cells.width; x += block_samples) {
      work(x, y, std::min<int>(block_samples, cells.width - x));
    }
  }
}

/// Fills whole cells of a coarser line, `1 << Levels` values each. It starts halfway through one.
template <int Levels>
void widen(const float* __restrict coarse, int cells, float* __restrict fine) {
  constexpr int step = 1 << Levels;
  for (Index cell = 0; cell < cells; ++cell) {
    for (int i = 0; i < step; ++i) {
      fine[cell * step + i] =
          coarse[cell] + (float(i) + 0.5F) / step * (coarse[cell + 1] - coarse[cell]);
    }
  }
}

constexpr std::array wideners{widen<1>, widen<2>, widen<3>, widen<4>, widen<5>, widen<6>, widen<7>};

}  // namespace

void Planes::compute(GreyView tile, std::optional<int> contrast) {
  layout_ = PlaneLayout(preprocessing_, tile.columns(), tile.rows());
  if (layout_.floats() > Index(arena_.capacity())) arena_ = std::vector<float>();
  arena_.resize(layout_.floats());
  for (const PlaneLayout::Wave& wave : layout_.waves()) {
#pragma omp parallel
    for (const PlaneTask& task : std::span(layout_.tasks()).subspan(wave.first_task, wave.tasks)) {
      share_runs(task.cells, [&](int x, int y, int count) {
        const std::span values(&arena_[task.cells.first + y * task.cells.width + x], count);
        switch (task.operation) {
          case Operation::grey:
            std::transform(&tile(y, x), &tile(y, x) + count, values.begin(), grey_value);
            break;
          case Operation::contrast:
            values[0] = float(contrast ? *contrast : page_contrast(tile)) / 128;
            break;
          case Operation::sum:
          case Operation::quotient: combine(task, x, y, values); break;
          default: pool(task, x, y, values);
        }
      });
    }
    for (const int number : wave.stages) {
      const Stage& stage = preprocessing_.stages[number];
      const Cells& cells = layout_.outputs(number);
      run(stage.taps, stage.network, cells, [&](Block& outputs, int x, int y, int count) {
        for (int unit = 0; unit < stage.network.outputs(); ++unit) {
          std::copy_n(outputs.row(unit), count,
                      &arena_[cells.first + unit * cells.count() + y * cells.width + x]);
        }
      });
    }
  }
}

MatrixView<const float> Planes::plane(int number) const {
  const Cells& cells = layout_.cells(number);
  return {&arena_[cells.first], cells.height, cells.width, cells.width};
}

void Planes::read_line(const Cells& cells, int x, int y, int step, std::span<float> values) const {
  const float* line = &arena_[cells.first + std::clamp(y, 0, cells.height - 1) * cells.width];
  const int count = int(values.size());
  const int first = std::clamp(divide_up(-x, step), 0, count);
  const int end = std::clamp(divide_up(cells.width - x, step), first, count);
  std::fill_n(values.begin(), first, line[0]);
  std::fill(values.begin() + end, values.end(), line[cells.width - 1]);
  if (step > 1) {
    for (int i = first; i < end; ++i) values[i] = line[x + i * step];
  } else if (first < end) {
    std::copy_n(line + (x + first), end - first, &values[first]);
  }
}

void Planes::read(const PlacedTap& tap, int level, int x, int y, std::span<float> values) const {
  const int levels = tap.cells.level - level;
  if (tap.cells.count() <= 1) {
    std::ranges::fill(values, tap.cells.count() == 0 ? 0 : arena_[tap.cells.first]);
    return;
  }
  if (levels <= 0) {
    read_line(tap.cells, (x << -levels) + tap.x, (y << -levels) + tap.y, 1 << -levels, values);
    return;
  }
  const Between left(x, levels);
  const Between top(y, levels);
  const int cells = Between(x + int(values.size()) - 1, levels).cell - left.cell + 1;
  Run upper;
  Run lower;
  read_line(tap.cells, left.cell + tap.x, top.cell + tap.y, 1, std::span(upper).first(cells + 1));
  read_line(tap.cells, left.cell + tap.x, top.cell + tap.y + 1, 1,
            std::span(lower).first(cells + 1));
  for (int i = 0; i <= cells; ++i) upper[i] += top.share * (lower[i] - upper[i]);
  std::array<float, block_samples + (2 << Plane::max_level)> fine;
  wideners.at(levels - 1)(upper.data(), cells, fine.data());
  std::copy_n(&fine[int(left.share * float(1 << levels))], values.size(), values.begin());
}

void Planes::pool(const PlaneTask& task, int x, int y, std::span<float> values) const {
  const int step = 1 << (task.cells.level - task.a.level);
  const int side = step + 2 * task.radius;
  const Index length = (std::ssize(values) - 1) * step + side;
  std::array<float, block_samples * Preprocessing::max_window> columns;
  std::array<float, block_samples * Preprocessing::max_window> line;
  const auto reduce = [&](auto join) {
    for (int dy = 0; dy < side; ++dy) {
      read_line(task.a, x * step - task.radius, y * step - task.radius + dy, 1,
                std::span(dy == 0 ? columns : line).first(length));
      for (Index i = 0; i < length && dy > 0; ++i) columns[i] = join(columns[i], line[i]);
    }
    for (Index i = 0; i < std::ssize(values); ++i) values[i] = columns[i * step];
    for (int dx = 1; dx < side; ++dx) {
      for (Index i = 0; i < std::ssize(values); ++i) {
        values[i] = join(values[i], columns[i * step + dx]);
      }
    }
  };
  if (task.operation == Operation::least)
    return reduce([](float a, float b) { return b < a ? b : a; });
  if (task.operation == Operation::greatest)
    return reduce([](float a, float b) { return b > a ? b : a; });
  reduce(std::plus());
  for (float& value : values) value /= float(side * side);
}

void Planes::combine(const PlaneTask& task, int x, int y, std::span<float> values) const {
  Run b;
  Run c;
  read({task.a}, task.cells.level, x, y, values);
  read({task.b}, task.cells.level, x, y, std::span(b).first(values.size()));
  if (task.operation == Operation::sum) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += task.weight * b[i];
    return;
  }
  read({task.c}, task.cells.level, x, y, std::span(c).first(values.size()));
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = (values[i] - b[i]) / (std::abs(c[i]) + task.weight);
  }
}

void Planes::run(std::span<const Tap> taps, const Network& network, const Cells& cells,
                 const Store& store) const {
  const std::vector<PlacedTap> placed = layout_.place(taps);
  const std::vector<Index> offsets = block_offsets(network.inputs());
#pragma omp parallel
  {
    Pipeline pipeline(network);
    Block inputs(network.inputs());
    share_runs(cells, [&](int x, int y, int count) {
      for (Index k = 0; k < network.inputs(); ++k) {
        read(placed[k], cells.level, x, y, {inputs.row(k), std::size_t(count)});
      }
      store(pipeline.run(inputs.row(0), offsets), x, y, count);
    });
  }
}

}  // namespace texelnet::mlp::cpu
