#pragma once

#include "bench/report.h"
#include "extract/page_model.h"

namespace texelnet::bench {

/// A folder of copies of one file, to a folder of masks: through a model on each back end, and with
/// the same threads only decoding and encoding.
Report bench_book(const extract::PageModel& model, std::string_view file, Index pages,
                  const Options& options);

}  // namespace texelnet::bench
