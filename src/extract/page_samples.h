#pragma once

#include "core/progress.h"
#include "extract/page_model.h"
#include "mlp/dataset.h"

namespace texelnet::extract {

struct Sampling {
  Index samples = 2'000'000;  ///< pixels, shared evenly among the pages
  double validation = 0.1;    ///< the share that is held out
  std::uint64_t seed = 0;
};

/// A page and its mask, which have one size.
struct LabelledScan {
  LabelledScan(std::pair<GreyImage, GreyImage> images)
      : scan{std::move(images.first)}, mask(std::move(images.second)) {}

  io::Page scan;
  GreyImage mask;
};

using PageSource = std::function<LabelledScan(Index number)>;

/// What the model's last network sees at random pixels, with 1 as the target where the mask has
/// text. Pages are read one at a time. Whole pages are held out, unless there are too few for that.
mlp::Dataset sample_pages(const PageSource& source, Index pages, const PageModel& model,
                          const Sampling& sampling, const Progress& progress = {});

}  // namespace texelnet::extract
