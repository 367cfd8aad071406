#include "extract/page_samples.h"

#include "extract/score.h"
#include "mlp/cpu_planes.h"

namespace texelnet::extract {

mlp::Dataset sample_pages(const PageSource& source, Index pages, const mlp::ImageModel& model,
                          const Sampling& sampling, const Progress& progress) {
  const Index each = divide_up(sampling.samples, pages);
  const auto held_pages = Index(sampling.validation * double(pages));
  mlp::Dataset data{{each * pages, model.network().inputs()}, {each * pages, 1}, held_pages * each};
  mlp::cpu::Planes planes(model.preprocessing());
  for (Index i = 0; i < pages; ++i) {
    const auto [page, mask] = source(shuffled(i, pages, sampling.seed));
    planes.compute(page);
    const std::vector<mlp::PlacedTap> taps = planes.layout().place(model.taps());
    Random random(sampling.seed, i);
    for (Index row = i * each; row < (i + 1) * each; ++row) {
      const Index x = random.below(page.columns());
      const Index y = random.below(page.rows());
      planes.gather(taps, 0, int(x), int(y), data.inputs.row(row));
      data.targets(row, 0) = is_text(mask(y, x)) ? 1 : 0;
    }
    if (progress) progress(i + 1, pages);
  }
  if (held_pages > 0) return data;
  return mlp::split_dataset(std::move(data.inputs), std::move(data.targets), sampling.validation,
                            sampling.seed);
}

}  // namespace texelnet::extract
