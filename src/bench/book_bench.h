#pragma once

#include "bench/report.h"
#include "extract/page_model.h"

namespace texelnet::bench {

/// Times files to files: through a model and the guard on each back end, and with the same threads
/// only decoding and encoding. A PDF or TIFF of several pages goes to a PDF. Any other file is
/// copied `copies` times, and goes to a folder of masks. An empty path stands for the bundled page.
Report bench_book(const extract::PageModel& model, const io::Path& input, Index copies,
                  const Options& options);

}  // namespace texelnet::bench
