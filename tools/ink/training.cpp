#include "training.h"

#include <fmt/core.h>

#include "mlp/cpu_planes.h"
#include "mlp/dataset.h"
#include "mlp/training.h"

namespace texelnet::ink {
namespace {

struct Schedule {
  Index samples, epochs;
  float weight_decay;
};
constexpr std::array<Schedule, 4> schedules{{{16'000'000, 16, 0.08F},
                                             {8'000'000, 24, 0.03F},
                                             {6'000'000, 24, 0.03F},
                                             {20'000'000, 14, 0.1F}}};

/// The share of a cell's pixels of which `truth` holds.
float share(const pages::LabelledPage& page, Truth truth, int level, int x, int y) {
  const int side = 1 << level;
  int count = 0;
  for (int i = 0; i < side * side; ++i) {
    const auto at = [&](GreyView image) {
      return image.clamped(y * side + i / side, x * side + i % side);
    };
    const bool stroke = at(page.strokes) == 0;
    const bool reversed = (at(page.zones) & pages::Zone::reversed) != 0;
    switch (truth) {
      case Truth::stroke: count += int(stroke); break;
      case Truth::dark_stroke: count += int(stroke && !reversed); break;
      case Truth::light_stroke: count += int(stroke && reversed); break;
      case Truth::picture: count += int((at(page.zones) & pages::Zone::picture) != 0); break;
      case Truth::reversed: count += int(reversed); break;
    }
  }
  return float(count) / float(side * side);
}

/// The chance that a cell is learnt from. It must not depend on the truth, or the outputs would
/// no longer be probabilities.
float interest(const Recipe& recipe, int number, const mlp::cpu::Planes& planes, int level, int x,
               int y) {
  const auto at = [&](int plane) {
    float value = 0;
    planes.read({planes.layout().cells(plane)}, level, x, y, {&value, 1});
    return value;
  };
  if (number == 0) return 0.1F + 6 * at(recipe.busy);
  if (level > 0) return 0.35F + 4 * at(recipe.busy) + at(recipe.activity) / 2;
  const float fine = std::min(at(recipe.fine_ink), 1.0F);
  const float coarse = at(recipe.coarse_ink);
  return 0.02F + std::min(2 * (fine + coarse), 0.2F) + 4 * fine * (1 - fine) +
         std::max(coarse - 0.5F, 0.0F);
}

mlp::Dataset sample(const Recipe& recipe, int number, const mlp::Stage& stage,
                    std::span<const pages::LabelledPage> pages, std::uint64_t seed) {
  const mlp::Preprocessing& whole = recipe.preprocessing;
  const bool is_last = number == std::ssize(whole.stages);
  const int level = is_last ? 0 : whole.planes[whole.stage_starts()[number]].level;
  const std::vector<Truth>& truths = recipe.truths[number];
  const Index each = schedules.at(number).samples / std::ssize(pages);
  const Index rows = each * std::ssize(pages);
  mlp::Dataset data{{rows, stage.network.inputs()}, {rows, stage.network.outputs()}};
#pragma omp parallel
  {
    mlp::cpu::Planes planes(is_last ? whole : whole.before(number));
#pragma omp for schedule(dynamic)
    for (Index i = 0; i < std::ssize(pages); ++i) {
      planes.compute(pages[i].grey);
      const std::vector<mlp::PlacedTap> taps = planes.layout().place(stage.taps);
      Random random(seed + number, i);
      for (Index row = i * each; row < (i + 1) * each;) {
        const int x = int(random.below(pages[i].grey.columns())) >> level;
        const int y = int(random.below(pages[i].grey.rows())) >> level;
        if (!random.chance(interest(recipe, number, planes, level, x, y))) continue;
        planes.gather(taps, level, x, y, data.inputs.row(row));
        for (Index k = 0; k < std::ssize(truths); ++k) {
          data.targets(row, k) = share(pages[i], truths[k], level, x, y);
        }
        ++row;
      }
    }
  }
  return data;
}

}  // namespace

void train_network(mlp::Backend& backend, Recipe& recipe, int number,
                   std::span<const pages::LabelledPage> pages, float effort, std::uint64_t seed) {
  std::vector<mlp::Stage>& stages = recipe.preprocessing.stages;
  mlp::Stage& stage = number < std::ssize(stages) ? stages[number] : recipe.last;
  const Stopwatch watch;
  mlp::Dataset data = sample(recipe, number, stage, pages, seed);
  const mlp::Scaling scaling = mlp::standardise(data.inputs, data.inputs.rows());
  const double sampling_seconds = watch.seconds();
  const mlp::TrainingTask task{
      stage.network,
      data.training(),
      {.epochs = std::lround(std::ceil(effort * float(schedules.at(number).epochs))),
       .batch_size = 2048,
       .learning_rate = 0.004F,
       .weight_decay = schedules.at(number).weight_decay,
       .seed = seed}};
  const mlp::Network trained =
      task.network.with_parameters(mlp::train(backend, task, {}).best_parameters);
  stage.network = mlp::absorb_scaling(trained, scaling, {});
  fmt::print("{}: loss {:.4f}; {:.0f} s to sample, {:.0f} s in all\n", trained.shape(),
             mlp::evaluate(backend, trained, task.examples).loss, sampling_seconds,
             watch.seconds());
  std::fflush(stdout);
}

}  // namespace texelnet::ink
