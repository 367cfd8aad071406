#include "extract/page_samples.h"

#include "extract/last_network.h"
#include "extract/score.h"

namespace texelnet::extract {

mlp::Dataset sample_pages(const PageSource& source, Index pages, const PageModel& model,
                          const Sampling& sampling, const Progress& progress) {
  const Index each = divide_up(sampling.samples, pages);
  const auto held_pages = Index(sampling.validation * double(pages));
  mlp::Dataset data{
      {each * pages, last_network(model).inputs()}, {each * pages, 1}, held_pages * each};
  std::vector<PixelPlace> pixels(each);
  for (Index i = 0; i < pages; ++i) {
    const LabelledScan page = source(shuffled(i, pages, sampling.seed));
    Random random(sampling.seed, i);
    for (Index row = i * each; PixelPlace & pixel : pixels) {
      pixel = {random.below(page.mask.columns()), random.below(page.mask.rows())};
      data.targets(row++, 0) = is_text(page.mask(pixel.y, pixel.x)) ? 1 : 0;
    }
    gather_inputs(model, page.scan, pixels, data.inputs.view().row_range(i * each, each));
    if (progress) progress(i + 1, pages);
  }
  if (held_pages > 0) return data;
  return mlp::split_dataset(std::move(data.inputs), std::move(data.targets), sampling.validation,
                            sampling.seed);
}

}  // namespace texelnet::extract
