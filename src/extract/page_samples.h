#pragma once

#include "core/progress.h"
#include "mlp/dataset.h"

namespace texelnet::extract {

struct Sampling {
  Index samples = 2'000'000;  ///< pixels, shared evenly among the pages
  double validation = 0.1;    ///< the share that is held out
  std::uint64_t seed = 0;
};

/// Gives page number i and its mask, which have one size.
using PageSource = std::function<std::pair<GreyImage, GreyImage>(Index i)>;

/// The windows of random pixels, with 1 as the target where the mask has text. Pages are read one
/// at a time. Whole pages are held out, unless there are too few for that.
mlp::Dataset sample_pages(const PageSource& source, Index pages, const mlp::ImageModel& model,
                          const Sampling& sampling, const Progress& progress = {});

}  // namespace texelnet::extract
